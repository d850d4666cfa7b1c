hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    y ~ Normal(if mu > 0 { mu } else { 0 }, tau);
    z ~ Normal(if x > 0 { mu }, tau);
}

fn main() {}
