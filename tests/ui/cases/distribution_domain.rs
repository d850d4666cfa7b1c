hbm_runtime::hierarchical! {
    a ~ Normal(0, -1);
    b ~ Uniform(1, 0);
    y ~ Binomial(2.5, 3 / 2);
    z ~ Binomial(exp(a), b);
}

fn main() {}
