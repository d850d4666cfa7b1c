hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5 ^ 2);
    tau ~ Halfcauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, tua);
        y[j] ~ Normal(theta[j - 1], -1);
    }
}

fn main() -> Result<(), hbm_runtime::Error> {
    let model = Model::new(Data { y: vec![1.0] })?;
    let posterior = model.fit()?;
    let draws: Vec<Draw> = posterior.draws().collect();
    posterior.predict_new(&MPrior {}, &MLikelihood {}, 1)?;
    println!("{}", draws[0].tau);
    Ok(())
}
