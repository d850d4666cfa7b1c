hbm_runtime::hierarchical! {
    missing twice, g, unused, counts, visits;
    let twice = 2;
    for j in 1..m { a[j] ~ Normal(0, 1); }
    for i in 1..rows {
        counts[i][k in 0..3] ~ Multinomial(5, 1);
        visits[i] ~ Poisson(3);
        y[i] ~ Normal(a[g[i]] + visits[i], 1);
    }
}

fn main() {}
