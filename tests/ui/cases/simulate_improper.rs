hbm_runtime::hierarchical! {
    mu ~ Flat;
    y ~ Normal(mu, 1);
}

fn main() {
    let model = Model::new(Data { y: 1.0 }).unwrap();
    let _ = model.simulate(1);
}
