hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 2..m { a[j] ~ Normal(mu, tau); }
    for j in 0..=m { b[j] ~ Normal(mu, tau); }
    for j in 1..m + 1 { c[j] ~ Normal(mu, tau); }
    for j in (1..m).rev() { d[j] ~ Normal(mu, tau); }
}

fn main() {}
