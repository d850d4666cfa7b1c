hbm_runtime::hierarchical! {
    mu ~ Normal(0, 1);
    beta[k in 0..2] ~ Normal(0, 1);
    for j in 1..m {
        theta[j] ~ Normal(0, 1);
        for i in 1..n[j] { y[j][i] ~ Normal(theta[j], 1); }
        let total[j] = sum(y[j]);
    }
    let a = sum(mu);
    let b = dot(beta, theta);
    let c = sum(theta - sum(theta) / m);
    let d = softmax(beta);
    let e = dot(beta);
    let f = beta[k in 0..2];
}

fn main() {}
