hbm_runtime::hierarchical! {
    mu ~ Normal(0, 1);
    for i in 1..n { ln(y[i]) ~ Normal(mu, 1); }
}

fn main() {}
