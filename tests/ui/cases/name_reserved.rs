hbm_runtime::hierarchical! {
    self ~ Normal(0, 1);
    y ~ Normal(_, 1);
}

fn main() {}
