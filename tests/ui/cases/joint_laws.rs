hbm_runtime::hierarchical! {
    sd[k in 0..3] ~ HalfNormal(1);
    p[k in species] ~ Dirichlet(1);
    a[k in 0..3] ~ SumToZero(sd[k]);
    b[k in 0..3] ~ Dirichlet(1).truncated(0, 0.5);
    c[k in 0..3] ~ Poisson(1).ordered();
    d[k in 0..3] ~ Normal(0, 1).ordered().truncated(0, _);
    u[j in area] ~ Icar(1, from[j], to);
    v[j in area] ~ Icar(1, from, from);
    for t in week { w[t] ~ RandomWalk(1); }
    many[k in 0..40] ~ Dirichlet(1);
    y ~ Categorical(many * exp(a[0]));
    z ~ Categorical(0.2, 0.8);
}

fn main() {}
