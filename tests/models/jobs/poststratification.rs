//! A survey with crossed, nested and interaction effects, and two unsampled states.

use super::*;

hbm_runtime::hierarchical! {
    plate age_in_state = (age, state);
    alpha ~ Normal(0, 2);
    tau[k in 0..3] ~ HalfNormal(1);
    by_age[k in age] ~ SumToZero(1);
    by_region[r in region] ~ Normal(0, tau[0]);
    by_state[s in state] ~ Normal(by_region[region[s]], tau[1]);
    by_both[c in age_in_state] ~ Normal(0, tau[2]);
    for i in 1..respondents {
        y[i] ~ Bernoulli(inv_logit(alpha + by_age[age[i]] + by_state[state[i]] + by_both[age_in_state[i]]));
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let (by_age, by_region) = ([-0.6, -0.1, 0.2, 0.5], effects(5, 0.3, rng));
    let (by_state, by_both) = (effects(50, 0.5, rng), effects(200, 0.3, rng));
    let cells: Vec<(usize, usize)> =
        (0..size).map(|_| (rng.random_range(0..4), rng.random_range(2..50))).collect();
    let y = each(&cells, |&(age, state)| {
        let log_odds =
            0.2 + by_age[age] + by_region[state % 5] + by_state[state] + by_both[4 * state + age];
        u64::from(rng.random_bool(log_odds.inv_logit()))
    });
    Data {
        region: (0..50).map(|state| (state, Label::from(state % 5))).collect(),
        age: each(&cells, |cell| cell.0.into()),
        state: each(&cells, |cell| cell.1.into()),
        age_in_state: each(&cells, |&cell| cell.into()),
        y,
    }
}

recovers!(6000, 20000, within 0.1: by_age[0] = -0.6, by_age[3] = 0.5, tau[1] = 0.5, tau[2] = 0.3);
