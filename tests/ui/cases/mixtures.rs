hbm_runtime::hierarchical! {
    w ~ Beta(1, 1);
    mu ~ Normal(0, 1);
    a ~ Mixture(w => Normal(0, 1));
    b ~ Mixture(w => Normal(0, 1), 1 - w => Poisson(1));
    c ~ Mixture(-1 => Normal(0, 1), 2 => Normal(1, 1));
    d ~ Mixture(w => Flat, 1 - w => Normal(1, 1));
    e ~ if mu > 0 { Normal(0, 1) } else { Cauchy(0, 1) };
    f ~ if robust { Normal(0, 1) } else { Bernoulli(w) };
}

fn main() {}
