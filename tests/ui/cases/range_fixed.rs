hbm_runtime::hierarchical! {
    for k in 1..4 { a[k] ~ Normal(0, 1); }
    for k in 0..0 { b[k] ~ Normal(0, 1); }
    y ~ Normal(a[1] + b[0], 1);
}

fn main() {}
