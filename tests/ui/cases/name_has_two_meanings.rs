hbm_runtime::hierarchical! {
    m ~ Normal(0, 1);
    j ~ HalfNormal(1);
    for j in 1..m { y[j] ~ Normal(0, 1); }
}

fn main() {}
