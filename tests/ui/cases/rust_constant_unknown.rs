hbm_runtime::hierarchical! {
    mu ~ Normal(0, self::PRIOR_SD);
    y ~ Normal(mu * self::PRIOR_SD, 1);
}

fn main() {}
