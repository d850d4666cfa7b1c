//! Disease rates on a grid of areas with two islands, where counts below 5 are suppressed.

use std::f64::consts::PI;

use hbm_runtime::{Input, Stream};

use crate::files::{Files, Style, row};
use crate::random::{effects, normal, poisson};
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    alpha ~ Normal(0, 1);
    spatial_sd ~ HalfNormal(1);
    local_sd ~ HalfNormal(1);
    u[j in area] ~ Icar(spatial_sd, from, to);
    for j in area {
        v[j] ~ Normal(0, local_sd);
        let risk[j] = exp(alpha + u[j] + v[j]);
        cases[j] ~ Poisson(expected[j] * risk[j]).left_censored(suppressed[j]);
    }
}

fn simulate(
    size: usize,
    rng: &mut Stream,
    files: &Files,
) -> Result<[Input; 2], Box<dyn std::error::Error>> {
    let side = size.isqrt();
    let (areas, right) =
        (side * side + 2, (0..side * side).filter(|j| j % side > 0).map(|j| [j - 1, j]));
    let edges: Vec<[usize; 2]> = right.chain((side..side * side).map(|j| [j - side, j])).collect();
    // The cosines that are the grid's eigenvectors, each with its own Normal weight.
    let wave = |k: usize, at: usize| {
        let size = (if k == 0 { 1.0 } else { 2.0 } / side as f64).sqrt();
        size * (PI * k as f64 * (at as f64 + 0.5) / side as f64).cos()
    };
    let mut u = [vec![0.0; side * side], effects(2, 0.5, rng)].concat();
    for [a, b] in (1..side * side).map(|mode| [mode / side, mode % side]) {
        let precision =
            4.0 - 2.0 * [a, b].map(|k| (PI * k as f64 / side as f64).cos()).iter().sum::<f64>();
        let weight = normal(0.5 / precision.sqrt(), rng);
        (0..side * side).for_each(|j| u[j] += weight * wave(a, j / side) * wave(b, j % side));
    }
    let area = |j: usize| {
        let expected = 20.0 * normal(0.8, rng).exp();
        let cases = poisson(expected * (0.1 + u[j] + normal(0.2, rng)).exp(), rng);
        row![j, expected, if cases < 5 { "<5".to_owned() } else { cases.to_string() }]
    };
    Ok([
        files
            .save(Style::European, "Area,Expected,Cases", (0..areas).map(area))?
            .below("suppressed", "Cases"),
        files.save(Style::Typed, "from,to", edges.iter().map(|[from, to]| row![from, to]))?,
    ])
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let inputs = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&inputs)?)?.fit())?;
    recovered(&posterior, 0.12, &[("alpha", 0.1), ("spatial_sd", 0.5), ("local_sd", 0.2)])?;

    answer("an area's relative risk", || Ok(posterior.estimate(|draw| draw.risk[0])))?;
    answer("the probability that it exceeds 1.2", || {
        Ok(posterior.probability(|draw| draw.risk[0] > 1.2).mean)
    })?;
    Ok(())
}
