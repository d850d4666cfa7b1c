use hbm_runtime::Real;

fn plain(x: f64) -> f64 {
    x
}

fn hill<R: Real>(dose: R, half: R) -> R {
    dose / (dose + half)
}

hbm_runtime::hierarchical! {
    a ~ HalfNormal(1);
    x ~ Normal(self::plain(a), 1);
    y ~ Normal(self::hill(dose), 1);
    z ~ Normal(self::hil(dose, a), 1);
}

fn main() {}
