hbm_runtime::hierarchical! {
    a ~ Normal(0, 1).right_censored(late);
    z ~ Bernoulli(0.5);
    u ~ Normal(a, 1).right_censored(a > 0);
    v ~ Normal(a, 1).right_censored(z);
    w ~ Normal(a, 1).left_censored(early).truncated(0, _);
    x ~ Normal(a, 1).interval_censored(upper);
    y ~ if z { Normal(a, 1).right_censored(late) } else { Normal(0, 1) };
}

fn main() {}
