hbm_runtime::hierarchical! {
    w[t in 1..weeks] ~ RandomWalk(1);
    cut[k in 0..3] ~ Normal(0, 1).ordered();
}

fn main() {}
