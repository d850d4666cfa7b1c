hbm_runtime::hierarchical! {
    plate kind = ["low", "high"];
    p[k in kind] ~ Dirichlet(1);
    mu[k in 1..=2] ~ Normal(0, 1);
    for j in 1..m {
        c[j] ~ Categorical(p);
        z[j] ~ Bernoulli(0.5);
        u[j] ~ Normal(mu[c[j]], 1);
        v[j] ~ Normal(mu[z[j]], 1);
        w[j] ~ Normal(u[z[j]], 1);
        x[j] ~ Normal(c[j] == "middle", 1);
        y[j] ~ Normal(arm[j] == "treated", 1);
    }
}

fn main() {}
