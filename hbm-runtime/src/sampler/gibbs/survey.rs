//! Measures the slope and curvature at a point, for every group at once.
//!
//! No row reads two groups of a stage, so one difference of gradients gives a column of every
//! group's curvature.

use super::Gibbs;
use super::reference::Reference;
use crate::density::{Evaluator, Stage};
use crate::math::dense::{dot, solve_upper};

/// In sds. A step this long also sees the curvature that is in a corner.
const DIFFERENCE: f64 = 0.3;
/// One that misses corners, for the directions that groups follow. Any noise in those would add up over the groups.
const SLIGHT_DIFFERENCE: f64 = 1e-5;

/// What is measured at a point, or the mean of that over several.
#[derive(Clone)]
pub(super) struct Survey {
    pub point: Vec<f64>,
    pub slopes: Vec<f64>,
    /// For each stage, each group's matrix. The shared one's is along the directions that are followed.
    pub curvatures: Vec<Vec<f64>>,
    /// For each direction that is followed, minus the derivative of the gradient along it.
    pub responses: Vec<Vec<f64>>,
}

fn gradient(evaluator: &mut Evaluator<'_>, point: &[f64]) -> Option<Vec<f64>> {
    let mut slopes = vec![0.0; point.len()];
    evaluator.gradient(point, &mut slopes).is_finite().then_some(slopes)
}

impl Gibbs<'_> {
    /// Steps to the side of this `sign`. None if a gradient near the current point is not finite.
    pub(super) fn survey(&self, sign: f64) -> Option<Survey> {
        let (point, evaluator) = (self.state.point.clone(), &mut self.evaluator.clone());
        let slopes = gradient(evaluator, &point)?;
        let mut survey = Survey { point, slopes, curvatures: Vec::new(), responses: Vec::new() };
        for (stage, reference) in self.separation.stages().zip(&self.references) {
            if stage.is_followed {
                survey.add_shared(evaluator, &self.following.directions, reference, sign)?;
            } else {
                survey.add_groups(evaluator, stage, reference, sign)?;
            }
        }
        Some(survey)
    }
}

impl Survey {
    pub fn mean(surveys: &[Self]) -> Option<Self> {
        let mut mean = surveys.first()?.clone();
        for (mut own, count) in surveys.iter().cloned().zip(1..).skip(1) {
            mean.numbers()
                .zip(own.numbers())
                .for_each(|(mean, x)| *mean += (*x - *mean) / f64::from(count));
        }
        Some(mean)
    }

    fn numbers(&mut self) -> impl Iterator<Item = &mut f64> {
        let tables = self.curvatures.iter_mut().chain(&mut self.responses);
        [&mut self.point, &mut self.slopes].into_iter().chain(tables).flatten()
    }

    fn add_groups(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        stage: &Stage,
        reference: &Reference,
        sign: f64,
    ) -> Option<()> {
        let (dims, step) = (stage.dims, |at| sign * DIFFERENCE * reference.spread(at));
        let mut matrices = vec![0.0; stage.coordinates.len() * dims];
        for column in 0..dims {
            let mut moved = self.point.clone();
            for at in (column..stage.coordinates.len()).step_by(dims) {
                moved[stage.coordinates[at]] += step(at);
            }
            let there = gradient(evaluator, &moved)?;
            for (at, &own) in stage.coordinates.iter().enumerate() {
                matrices[at * dims + column] =
                    (self.slopes[own] - there[own]) / step(at / dims * dims + column);
            }
        }
        self.curvatures.push(matrices);
        Some(())
    }

    fn add_shared(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        directions: &[Vec<f64>],
        reference: &Reference,
        sign: f64,
    ) -> Option<()> {
        let mut response = |distances: &[f64], step: f64| {
            let mut moved = self.point.clone();
            for (distance, direction) in distances.iter().zip(directions) {
                moved
                    .iter_mut()
                    .zip(direction)
                    .for_each(|(x, along)| *x += step * distance * along);
            }
            let pairs = self.slopes.iter().zip(gradient(evaluator, &moved)?);
            Some(Vec::from_iter(pairs.map(|(here, there)| (here - there) / step)))
        };
        let (size, lower) = (directions.len(), reference.lower(0));
        let mut matrix = vec![0.0; size * size];
        for axis in 0..size {
            let mut distances = Vec::from_iter((0..size).map(|at| f64::from(at == axis)));
            self.responses.push(response(&distances, SLIGHT_DIFFERENCE * reference.spread(axis))?);
            // Steps along the reference's own axes measure a ridge as accurately as the rest.
            solve_upper(lower, &mut distances);
            let response = response(&distances, sign)?;
            for (column, direction) in directions.iter().enumerate() {
                let along = dot(direction, &response);
                (axis..size).for_each(|row| {
                    matrix[row * size + column] += lower[row * size + axis] * along
                });
            }
        }
        self.curvatures.push(matrix);
        Some(())
    }
}
