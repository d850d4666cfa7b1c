hbm_runtime::hierarchical! {
    for k in 0..2 { mu[k] ~ Normal(0, 1); tau[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    for j in 1..m { y[j][..] ~ MvNormal(mu, tau, omega); }
}

fn main() {}
