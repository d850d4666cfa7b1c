hbm_runtime::hierarchical! {
    for k in 0..2 { a[k] ~ Normal(0, s[k]); }
    mu ~ Normal(a[0], 1);
    y ~ Normal(mu, 1);
}

fn main() {}
