//! Graded answers, of which most are absent.

use super::*;

hbm_runtime::hierarchical! {
    tau ~ HalfNormal(0.5);
    ability[p in person] ~ Normal(0, 1);
    for j in item {
        slope[j] ~ LogNormal(0, tau);
        cut[j][k in 0..3] ~ Normal(0, 2).ordered();
    }
    for i in 1..answers {
        y[i] ~ OrderedLogistic(slope[item[i]] * ability[person[i]], slope[item[i]] * cut[item[i]]);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let items = (size / 100).max(12);
    let slopes: Vec<f64> =
        (0..items).map(|j| if j == 0 { 1.5 } else { normal(0.3, rng).exp() }).collect();
    let (mut answers, shifts) = (Vec::new(), effects(items, 0.5, rng));
    for person in 0..size {
        let ability = normal(1.0, rng);
        for item in rand::seq::index::sample(rng, items, (items * 15 / 100).max(6)) {
            let latent = ability - if item == 0 { 0.0 } else { shifts[item] }
                + rng.random::<f64>().logit() / slopes[item];
            answers.push((
                person,
                item,
                1 + [-1.0, 0.0, 1.2].iter().filter(|&&cut| cut < latent).count() as u64,
            ));
        }
    }
    Data {
        person: each(&answers, |row| row.0.into()),
        item: each(&answers, |row| row.1.into()),
        y: each(&answers, |row| row.2),
    }
}

recovers!(300, 20000, within 0.4: tau = 0.3, slope[0] = 1.5, cut[0][0] = -1.0, cut[0][2] = 1.2);
