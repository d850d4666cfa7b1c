hbm_runtime::hierarchical! {
    a ~ Normal(0, 1).truncate(0, _);
    b ~ Normal(0, 1).truncated(0);
    c ~ Normal(0, 1).truncated(_, _);
    d ~ Normal(0, 1).truncated(2, 1);
    e ~ Exponential(1).truncated(_, -1);
    f ~ Flat.truncated(0, 1);
    u ~ Normal(a + b + c + d + e + f, 1).censored(alive);
    v ~ Normal(0, 1).zero_inflated(0.1);
    w ~ Normal(0, 1).hurdle(0.1);
    x ~ Poisson(1).zero_inflated(1.5);
    y ~ Normal(_, 1);
}

fn main() {}
