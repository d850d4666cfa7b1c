hbm_runtime::hierarchical! {
    sigma ~ Normal(0, 1);
    p ~ Gamma(2, 2);
    rho ~ Normal(0, 0.5);
    let spread = sigma;
    w[t in 1..weeks] ~ Ar1(rho, 1);
    for t in 1..weeks {
        x[t] ~ Normal(w[t], spread);
        y[t] ~ Bernoulli(p);
        z[t] ~ Poisson(w[t]);
    }
}

fn main() {}
