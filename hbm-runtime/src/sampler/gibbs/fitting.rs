//! Warm-up: fits each group's reference to its slope and curvature, averaged over a few sweeps.
//!
//! No row reads two groups of a stage, so one difference of gradients gives a column of every
//! group's curvature.

use super::{Following, Gibbs};
use crate::density::Stage;
use crate::math::dense::dot;
use crate::random::Batch;

/// The points that each fit is averaged over. The first fits are Newton steps towards the bulk.
const WINDOWS: [usize; 13] = [1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 4, 4, 16];
const SWEEPS_PER_POINT: usize = 3;
const LAST_SWEEPS: usize = 30;
/// How fast strides adapt: while the references change, and then.
const GAINS: [f64; 2] = [1.0, 0.3];
/// In sds. A step this long also sees the curvature that is in a corner.
const DIFFERENCE: f64 = 0.3;

/// What is measured at a point, or the sum or mean of that over several.
struct Survey {
    point: Vec<f64>,
    slopes: Vec<f64>,
    /// For each stage but the shared one, each group's matrix.
    curvatures: Vec<Vec<f64>>,
    /// For each direction that is followed, minus the derivative of the gradient along it.
    responses: Vec<Vec<f64>>,
}

impl Survey {
    fn numbers(&mut self) -> impl Iterator<Item = &mut f64> {
        let tables = self.curvatures.iter_mut().chain(&mut self.responses);
        [&mut self.point, &mut self.slopes].into_iter().chain(tables).flatten()
    }
}

fn picked(stage: &Stage, values: &[f64]) -> Vec<f64> {
    stage.coordinates.iter().map(|&at| values[at]).collect()
}

impl Gibbs<'_> {
    pub fn warm_up(&mut self, batch: &mut Batch) {
        let mut sign = 1.0;
        for points in WINDOWS {
            let (mut mean, mut count) = (None::<Survey>, 0.0);
            for _ in 0..points {
                self.settle(SWEEPS_PER_POINT, GAINS[0], batch);
                // Steps to either side cancel each other's bias.
                sign = -sign;
                let Some(mut own) = (!batch.must_stop()).then(|| self.survey(sign)).flatten()
                else {
                    continue;
                };
                count += 1.0;
                match &mut mean {
                    Some(mean) => mean
                        .numbers()
                        .zip(own.numbers())
                        .for_each(|(mean, x)| *mean += (*x - *mean) / count),
                    None => mean = Some(own),
                }
            }
            mean.iter().for_each(|mean| self.refit(mean));
        }
        self.settle(LAST_SWEEPS, GAINS[1], batch);
    }

    fn settle(&mut self, sweeps: usize, gain: f64, batch: &mut Batch) {
        for _ in 0..sweeps {
            if !batch.must_stop() {
                self.sweep(gain, batch);
            }
        }
    }

    /// None if a gradient near the current point is not finite.
    fn survey(&mut self, sign: f64) -> Option<Survey> {
        let (point, mut evaluator) = (self.state.point.clone(), self.evaluator.clone());
        let mut gradient = |at: &[f64]| {
            let mut slopes = vec![0.0; at.len()];
            evaluator.gradient(at, &mut slopes).is_finite().then_some(slopes)
        };
        let (slopes, separation) = (gradient(&point)?, self.separation);
        let (mut curvatures, mut responses) = (Vec::new(), Vec::new());
        for (stage, reference) in
            separation.plates.iter().chain(&separation.hyper).zip(&self.references)
        {
            let (dims, step) = (stage.dims, |at| sign * DIFFERENCE * reference.spread(at));
            let mut matrices = vec![0.0; stage.coordinates.len() * dims];
            for column in 0..dims {
                let mut moved = point.clone();
                for at in (column..stage.coordinates.len()).step_by(dims) {
                    moved[stage.coordinates[at]] += step(at);
                }
                let there = gradient(&moved)?;
                for (at, &own) in stage.coordinates.iter().enumerate() {
                    matrices[at * dims + column] =
                        (slopes[own] - there[own]) / step(at / dims * dims + column);
                }
            }
            curvatures.push(matrices);
        }
        for (at, direction) in self.following.directions.iter().enumerate() {
            let step = sign * DIFFERENCE * self.references.last()?.spread(at);
            let moved: Vec<f64> =
                point.iter().zip(direction).map(|(x, along)| x + step * along).collect();
            let there = gradient(&moved)?;
            responses.push(
                slopes.iter().zip(there).map(|(here, there)| (here - there) / step).collect(),
            );
        }
        Some(Survey { point, slopes, curvatures, responses })
    }

    fn refit(&mut self, survey: &Survey) {
        let (separation, Following { anchor, directions }) = (self.separation, &mut self.following);
        let centre = |stage,
                      mut slopes: Vec<f64>,
                      curvatures: &[f64],
                      reference: &mut super::Reference| {
            reference.set_precisions(curvatures);
            reference.solve(&mut slopes);
            reference.centres =
                picked(stage, &survey.point).iter().zip(slopes).map(|(x, step)| x + step).collect();
        };
        for ((stage, curvatures), reference) in
            separation.stages().zip(&survey.curvatures).zip(&mut self.references)
        {
            centre(stage, picked(stage, &survey.slopes), curvatures, reference);
        }
        let Some(shared) = &separation.shared else { return };
        // Each plate takes only its share of a correction, as the others may make the same one.
        let share = (separation.plates.len() as f64).recip();
        for (direction, response) in directions.iter_mut().zip(&survey.responses) {
            for (stage, reference) in separation.plates.iter().zip(&self.references) {
                let mut correction = picked(stage, response);
                reference.solve(&mut correction);
                stage
                    .coordinates
                    .iter()
                    .zip(correction)
                    .for_each(|(&at, by)| direction[at] -= share * by);
            }
        }
        let along = |vector| directions.iter().map(move |direction| dot(direction, vector));
        let curvatures: Vec<f64> = survey.responses.iter().flat_map(|own| along(own)).collect();
        let last = self.references.len() - 1;
        centre(shared, along(&survey.slopes).collect(), &curvatures, &mut self.references[last]);
        *anchor = picked(shared, &survey.point);
    }
}
