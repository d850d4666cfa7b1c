hbm_runtime::hierarchical! {
    for j in town { a[j] ~ Normal(0, 1); }
    for k in shop { b[k] ~ Normal(a[town[k]], 1); }
    for j in town {
        c[j] ~ Normal(b[largest[j]], 1);
        y[j] ~ Normal(c[j], 1);
    }
}

fn main() {}
