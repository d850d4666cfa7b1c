//! A biomarker over visits, with outliers and blanks. Patient numbers restart at each clinic.

use super::*;

hbm_runtime::hierarchical! {
    missing y;
    plate person = (clinic, patient);
    plate term = ["intercept", "slope"];
    for k in term { mu[k] ~ Normal(0, 5); between[k] ~ HalfNormal(1); within[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    sigma ~ HalfNormal(1);
    df ~ Gamma(2, 0.1);
    for c in clinic { g[c][k in term] ~ Normal(mu[k], between[k]); }
    for j in person { b[j][..] ~ MvNormal(g[clinic[j]], within, omega); }
    for i in 1..visits {
        y[i] ~ StudentT(df, b[person[i]]["intercept"] + b[person[i]]["slope"] * time[i], sigma);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let (mut visits, mut clinics) = (Vec::new(), Vec::new());
    let (levels, trends) = (effects(10, 0.5, rng), effects(10, 0.2, rng));
    for person in 0..size {
        let (clinic, own) = (person % 10, normal(1.0, rng));
        let (label, level) = (Label::from((clinic, person / 10)), 3.0 + levels[clinic] + own);
        let trend = -0.5 + trends[clinic] + 0.4 * (0.6 * own + normal(0.8, rng));
        for visit in 0..rng.random_range(1..=12) {
            let (time, noise) =
                (f64::from(visit) / 2.0, rng.sample(rand_distr::StudentT::new(4.0).unwrap()));
            visits.push((
                label.clone(),
                time,
                rng.random_bool(0.95).then_some(level + trend * time + 0.5 * noise),
            ));
        }
        clinics.push((label, Label::from(clinic)));
    }
    Data {
        clinic: clinics.into_iter().collect(),
        person: each(&visits, |row| row.0.clone()),
        time: each(&visits, |row| row.1),
        y: each(&visits, |row| row.2),
    }
}

recovers!(200, 900, within 1.2: mu[0] = 3.0, mu[1] = -0.5, within[0] = 1.0, within[1] = 0.4, omega[0][1] = 0.6, sigma = 0.5, df = 4.0);
