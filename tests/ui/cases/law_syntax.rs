hbm_runtime::hierarchical! {
    a ~ Mixture(Normal(0, 1), Normal(1, 1));
    b ~ if robust { Cauchy(0, 1) };
    c ~ if robust { Cauchy(0, 1); } else { Normal(0, 1); };
    d ~ Categorical([0.2, 0.8]);
    plate segment = country;
}

fn main() {}
