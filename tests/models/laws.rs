//! Fits of truncated, censored, zero-inflated, hurdle and mixture likelihoods, against quadrature of
//! densities that are written out here by hand. One model holds them all, as it compiles only once.

use std::f64::consts::PI;

use hbm_runtime::{Real, Settings};

use crate::support::{Tabulated, grid, log_sum_exp};

hbm_runtime::hierarchical! {
    //! Five studies that share nothing, each of two parameters.

    level ~ Normal(0, 2);
    spread ~ Cauchy(0, 2).truncated(0, _);
    for i in 1..gauges {
        reading[i] ~ Logistic(level, spread).truncated(0, 6).left_censored(faint[i]);
    }

    wear ~ Normal(0, 1);
    life ~ Normal(1, 1);
    for i in 1..units {
        age[i] ~ Weibull(exp(wear), exp(life))
            .truncated(entry[i], _)
            .right_censored(alive[i])
            .interval_censored(checked[i], upper[i]);
    }

    demand ~ Normal(1, 1);
    evenness ~ Normal(0, 1);
    for i in 1..weeks {
        sold[i] ~ NegBinomial(exp(demand), exp(evenness)).zero_inflated(0.2).right_censored(out[i]);
    }

    need ~ Normal(0, 1);
    shy ~ Normal(0, 1);
    for i in 1..patients {
        visits[i] ~ Poisson(exp(need)).hurdle(inv_logit(shy));
    }

    centre ~ Normal(0, 1);
    clean ~ Normal(0, 1);
    for i in 1..samples {
        assay[i] ~ Mixture(inv_logit(clean) => Normal(centre, 1), 1 - inv_logit(clean) => Laplace(0, 4));
    }
}

fn data() -> Data {
    Data {
        reading: vec![0.5, 0.5, 0.9, 1.4, 2.2, 0.7, 3.1, 1.1, 4.0, 1.8],
        faint: vec![1., 1., 0., 0., 0., 0., 0., 0., 0., 0.],
        age: vec![1.2, 3.5, 4.0, 4.0, 2.0, 0.8, 2.7, 3.0, 1.0, 5.5],
        entry: vec![0.0, 1.0, 2.0, 0.0, 0.5, 0.0, 2.5, 1.0, 1.0, 3.0],
        alive: vec![0., 0., 1., 1., 0., 0., 0., 1., 0., 0.],
        checked: vec![0., 0., 0., 0., 1., 0., 0., 0., 1., 0.],
        upper: vec![0., 0., 0., 0., 3., 0., 0., 0., 2., 0.],
        sold: vec![0, 3, 8, 0, 1, 8, 5, 0, 2, 4, 12, 0],
        out: vec![0., 0., 1., 0., 0., 1., 0., 0., 0., 1., 0., 1.],
        visits: vec![0, 1, 0, 2, 1, 0, 4, 1, 0, 0],
        assay: vec![0.3, 1.1, -7.0, 0.8, 1.9, 0.1, 9.5, 1.2, -0.4],
    }
}

fn gauges(data: &Data, level: f64, ln_spread: f64) -> f64 {
    let spread = ln_spread.exp();
    let ln_slope = |x: f64| -((x - level) / spread).softplus() - ((level - x) / spread).softplus();
    // The mass from 0 to x, as a product that holds at any spread.
    let up_to = |x: f64| {
        (-(-x / spread).exp_m1()).ln()
            - ((level - x) / spread).softplus()
            - (-level / spread).softplus()
    };
    let row = |(&x, &faint)| if faint == 1.0 { up_to(x) } else { ln_slope(x) - ln_spread };
    let rows = data.reading.iter().zip(&data.faint).map(|pair| row(pair) - up_to(6.0));
    rows.sum::<f64>() - level * level / 8.0 + ln_spread - (spread * spread / 4.0).ln_1p()
}

fn units(data: &Data, wear: f64, life: f64) -> f64 {
    let hazard = |age: f64| (age / life.exp()).powf(wear.exp());
    let row = |i: usize| {
        let (age, so_far) = (data.age[i], hazard(data.age[i]));
        let event = match (data.alive[i], data.checked[i]) {
            (1.0, _) => 0.0,
            (_, 1.0) => (-(so_far - hazard(data.upper[i])).exp_m1()).ln(),
            _ => wear + (so_far / age).ln(),
        };
        event + hazard(data.entry[i]) - so_far
    };
    let sum = (0..data.age.len()).map(row).sum::<f64>();
    // `max` turns the NaN of an overflow into −∞.
    sum.max(f64::NEG_INFINITY) - (wear * wear + (life - 1.0).powi(2)) / 2.0
}

fn weeks(data: &Data, demand: f64, evenness: f64) -> f64 {
    let (shape, p) = (evenness.exp(), (demand - evenness).inv_logit());
    let mut masses = vec![0.8 * (1.0 - p).powf(shape)];
    for k in 0..12 {
        masses.push(masses[k] * p * (shape + k as f64) / (k + 1) as f64);
    }
    masses[0] += 0.2;
    let row = |(&sold, &out): (&u64, &f64)| match out {
        1.0 => (1.0 - masses[..sold as usize].iter().sum::<f64>()).max(0.0).ln(),
        _ => masses[sold as usize].ln(),
    };
    data.sold.iter().zip(&data.out).map(row).sum::<f64>()
        - ((demand - 1.0).powi(2) + evenness * evenness) / 2.0
}

fn patients(data: &Data, need: f64, shy: f64) -> f64 {
    let row = |&visits: &u64| match visits {
        0 => -(-shy).softplus(),
        _ => visits as f64 * need - need.exp().exp_m1().ln() - shy.softplus(),
    };
    data.visits.iter().map(row).sum::<f64>() - (need * need + shy * shy) / 2.0
}

fn samples(data: &Data, centre: f64, clean: f64) -> f64 {
    let row = |&x: &f64| {
        let normal = (-(x - centre).powi(2) / 2.0).exp() / (2.0 * PI).sqrt();
        (clean.inv_logit() * normal + (-clean).inv_logit() * (-x.abs() / 4.0).exp() / 8.0).ln()
    };
    data.assay.iter().map(row).sum::<f64>() - (centre * centre + clean * clean) / 2.0
}

#[test]
fn modified_likelihoods_match_quadrature() {
    type Study = (&'static str, fn(&Data, f64, f64) -> f64, fn(&Draw) -> [f64; 2]);
    let studies: [Study; 5] = [
        ("gauges", gauges, |draw| [draw.level, draw.spread.ln()]),
        ("units", units, |draw| [draw.wear, draw.life]),
        ("weeks", weeks, |draw| [draw.demand, draw.evenness]),
        ("patients", patients, |draw| [draw.need, draw.shy]),
        ("samples", samples, |draw| [draw.centre, draw.clean]),
    ];
    let settings = Settings::default().seed(1).threads(1).draws(20_000);
    let posterior = Model::new(data()).unwrap().fit_with(&settings).unwrap();
    let (data, line) = (data(), grid(-16.0, 16.0, 640));
    for (name, log_density, parameters) in studies {
        for k in 0..2 {
            let joint = |own, other| {
                if k == 0 { log_density(&data, own, other) } else { log_density(&data, other, own) }
            };
            let margin = Tabulated::new(line.clone(), |&own| {
                log_sum_exp(line.iter().map(|&other| joint(own, other)))
            });
            let draws: Vec<f64> = posterior.draws().map(|draw| parameters(&draw)[k]).collect();
            margin.assert_matches(&draws, &format!("parameter {k} of the {name}"));
        }
    }
}
