hbm_runtime::hierarchical! {
    for k in 0..2 { tau[k] ~ HalfNormal(s[k]); }
    omega ~ Lkj(2);
    for j in 1..m {
        b[j][..] ~ MvNormal(0, tau, omega);
        y[j] ~ Normal(b[j][0], 1);
    }
}

fn main() {}
