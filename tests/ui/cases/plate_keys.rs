hbm_runtime::hierarchical! {
    plate a = (country);
    plate b = (country, country);
    plate patient = (clinic, patient);
    y ~ Normal(0, 1);
}

fn main() {}
