hbm_runtime::hierarchical! {
    for k in 0..2 { mu[k] ~ Normal(0, 1); tau[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    for j in 1..m {
        a[j] ~ MvNormal(mu, tau, omega);
        b[j][..] ~ MvNormal(mu, tau, 0.5);
        c[j][..] ~ Normal(0, 1);
        y[j] ~ Normal(mu[..], 1);
    }
}

fn main() {}
