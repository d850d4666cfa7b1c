hbm_runtime::hierarchical! {
    data dose, y, undetected;
    b ~ Normal(0, 1);
    for i in 1..n {
        dose[i] ~ Normal(0, 1).left_censored(undetected[i]);
        y[i] ~ Normal(b * dose[i], 1);
    }
}

fn main() {}
