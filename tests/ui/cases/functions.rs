hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    y ~ Normal(log(tau) + sqr(tau) + gamma(tau), exp(mu, 2));
    z ~ Normal(mu.exp(), 1);
    w ~ Normal(f64::exp(mu), 1);
}

fn main() {}
