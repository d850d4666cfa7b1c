hbm_runtime::hierarchical! {
    data sigma;
    mu ~ Normal(0, sigma);
}

fn main() {}
