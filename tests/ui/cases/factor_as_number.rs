hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in year { a[j] ~ Normal(mu * j, tau); }
    for j in 1..m { b[j] ~ Normal(0, 1); }
    for i in 1..rows {
        y[i] ~ Normal(a[year[i]] * year[i] + b[g[i]] * g[i], 1);
    }
}

fn main() {}
