hbm_runtime::hierarchical! {
    a ~ normal(0, 1);
    b ~ Nromal(0, 1);
    c ~ half_cauchy(1);
    y ~ dnorm(a + b, c);
}

fn main() {}
