//! The iterative distribution functions, at random arguments over many orders of magnitude.

use rand::RngExt;

use super::{LAWS, Mismatches};
use crate::distributions::Domain;
use crate::distributions::family::Family;
use crate::{Real, Stream, stream};

fn random_arguments(family: &Family, rng: &mut Stream) -> Vec<f64> {
    let argument = |domain: &Domain| match domain {
        Domain::Count => 10f64.powf(rng.random_range(0.0..12.0)).round(),
        Domain::Probability => rng.random_range(-30.0..30.0).inv_logit(),
        Domain::Real => rng.random_range(-5.0..5.0),
        _ => 10f64.powf(rng.random_range(-12.0..14.0)),
    };
    family.domains.iter().map(argument).collect()
}

#[test]
fn tails_converge_and_agree_with_the_density() {
    let iterative = [
        "Beta",
        "BetaBinomial",
        "Binomial",
        "Gamma",
        "NegBinomial",
        "NegBinomialLog",
        "Poisson",
        "SkewNormal",
        "StudentT",
    ];
    let (mut found, mut rng) = (Mismatches::default(), stream(1));
    for &(name, family, tails) in LAWS.iter().filter(|law| iterative.contains(&law.0)) {
        for _ in 0..1500 {
            let arguments = random_arguments(&family, &mut rng);
            let x = (family.draw)(&arguments, &mut rng).unwrap();
            // Up to 30 times as far from another draw, which reaches both tails.
            let x = x
                + (x - (family.draw)(&arguments, &mut rng).unwrap())
                    * rng.random_range(0..30) as f64;
            let (lower, upper) = family.support.ends(&arguments);
            if !(lower <= x
                && x < upper.min(1e15)
                && (family.discrete || x.abs() > 1e-100)
                && x > -1e15)
            {
                continue;
            }
            let density = (family.log_density)(x, &arguments);
            for (tail, sign) in tails.unwrap().into_iter().zip([1.0, -1.0]) {
                let what = format_args!("{name}{arguments:?} at {x:?}, on side {sign}");
                let mut slopes = [&arguments[..], &[x]].concat();
                let log = (tail.partials)(&mut slopes, (2 << arguments.len()) - 1);
                if !(log <= 0.0 && log.is_finite() && slopes.iter().all(|slope| slope.is_finite()))
                {
                    found.0.push(format!("{what}: {log}, with slopes {slopes:?}"));
                }
                if family.discrete {
                    let beyond = (tail.log_density)(x - sign, &arguments);
                    let beyond = if x < sign { f64::NEG_INFINITY } else { beyond };
                    found.check(log, beyond.log_sum_exp(density), [1e-12, 1.0], what);
                } else if density - log > -600.0 {
                    // Each logarithm is good to 1e-12 of its size.
                    let scale = 1.0 + 1e-3 * log.abs().max(density.abs());
                    found.check(
                        (sign * slopes[arguments.len()]).ln() - (density - log),
                        0.0,
                        [1e-9, scale],
                        what,
                    );
                }
            }
        }
    }
    found.assert_none();
}
