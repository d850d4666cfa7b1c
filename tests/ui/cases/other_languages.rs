hbm_runtime::hierarchical! {
    parameters { real mu; };
    a ~ Normal(0, 1) T[0, ];
    b ~ Normal(mean = 0, sd = 1);
    c ~ Normal(x %*% beta, 1);
    d ~ Normal(x .* beta, 1);
    e ~ Normal(x > 0 ? 1 : 0, 1);
    f ~ bernoulli_logit(a);
    g ~ neg_binomial_2(a, b);
    h <- a + b;
    target += -ln(a);
}

fn main() {}
