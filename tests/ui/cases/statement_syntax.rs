hbm_runtime::hierarchical! {
    mu = Normal(0, 5);
    let tau ~ HalfCauchy(5);
    sigma ~ HalfNormal(1)
    nu ~ Gamma(2, 1);
    if x > 0 { y ~ Normal(mu, 1); };
    for j in 1..m theta[j] ~ Normal(mu, tau);
    #[inline] z ~ ;
}

fn main() {}
