hbm_runtime::hierarchical! {
    n ~ Poisson(3);
    counts[k in 0..3] ~ Multinomial(10, 1);
    amount ~ Gamma(2, 1).hurdle(0.5);
    z ~ Bernoulli(0.5);
    w[t in 0..9] ~ RandomWalk(1 + z);
    x ~ Uniform(0, 1 + z);
    y ~ Normal(n + counts[0] + amount + w[0], 1);
}

fn main() {}
