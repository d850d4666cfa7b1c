hbm_runtime::hierarchical! {
    plate term = ["slope", "slope"];
    for k in term { beta[k] ~ Normal(0, 1); }
    y ~ Normal(beta["slop"], 1);
}

fn main() {}
