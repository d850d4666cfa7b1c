hbm_runtime::hierarchical! {
    for j in 1..m {
        a[j] ~ Normal(0, 1);
        b[j] ~ Normal(a[partner[j]], 1);
        y[j] ~ Normal(b[j], 1);
    }
}

fn main() {}
