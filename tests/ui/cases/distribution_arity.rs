hbm_runtime::hierarchical! {
    a ~ Normal(0);
    b ~ HalfNormal(0, 1);
    c ~ Flat(1);
    y ~ Normal(a + c, b);
}

fn main() {}
