hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in age_group { y[j] ~ Normal(mu, tau); }
    for j in AgeGroup { z[j] ~ Normal(mu, tau); }
}

fn main() {}
