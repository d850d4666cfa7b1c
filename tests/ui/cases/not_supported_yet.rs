hbm_runtime::hierarchical! {
    a ~ Normal(0, 1).truncated(0, _);
    b ~ Weibull(1, 1);
    w[..] ~ Dirichlet(1);
    y ~ Normal(sum(x) + dot(w, x), b);
}

fn main() {}
