//! Warm-up: fits each group's reference to its slope and curvature, averaged over a few sweeps.

use super::survey::Survey;
use super::{Following, Gibbs};
use crate::density::Stage;
use crate::math::dense::dot;
use crate::random::Batch;

/// Warm-up starts with rounds of Newton's method, until the plates are aligned and hardly any
/// group is far from its centre.
const MOST_ROUNDS: usize = 30;
const SWEEPS_PER_ROUND: usize = 4;
const FEW_FAR: f64 = 1e-3;
/// Then come three fits, each to this many points with this many sweeps before each.
const WINDOWS: [(usize, usize); 3] = [(2, 4), (4, 3), (8, 4)];
const LAST_SWEEPS: usize = 20;
/// A plate moves often enough for each group to be accepted about this many times a sweep.
const WANTED_ACCEPTANCES: f64 = 0.7;
const MOST_MOVES: usize = 3;
/// How fast strides adapt: in those rounds, and after them.
const GAINS: [f64; 2] = [3.0, 0.5];

fn picked(stage: &Stage, values: &[f64]) -> Vec<f64> {
    stage.coordinates.iter().map(|&at| values[at]).collect()
}

impl Gibbs<'_> {
    pub fn warm_up(&mut self, batch: &mut Batch) {
        self.references.iter_mut().for_each(|own| own.is_climbing = true);
        for _ in 0..MOST_ROUNDS {
            let is_aligned = batch.must_stop() || self.align();
            self.fit_to_window((1, 0), batch);
            self.references.iter_mut().for_each(|own| own.far = 0);
            self.settle(SWEEPS_PER_ROUND, GAINS[0], batch);
            let mut stages = self.separation.stages().zip(&self.references);
            if is_aligned
                && stages.all(|(stage, own)| own.far as f64 <= FEW_FAR * stage.groups() as f64)
            {
                break;
            }
        }
        self.references.iter_mut().for_each(|own| own.is_climbing = false);
        let [.., last] = WINDOWS.map(|window| self.fit_to_window(window, batch));
        self.widen(&last);
        self.references.iter_mut().for_each(|own| own.accepted.fill(0.0));
        self.settle(LAST_SWEEPS, GAINS[1], batch);
        // The slowest group of a plate sets the pace of the whole chain.
        for (moves, own) in
            self.moves.iter_mut().zip(&self.references).take(self.separation.plates.len())
        {
            let worst =
                own.accepted.iter().copied().fold(f64::INFINITY, f64::min) / LAST_SWEEPS as f64;
            *moves = ((WANTED_ACCEPTANCES / worst).round() as usize).clamp(1, MOST_MOVES);
        }
    }

    fn fit_to_window(
        &mut self,
        (points, sweeps): (usize, usize),
        batch: &mut Batch,
    ) -> Vec<Survey> {
        // Steps to either side cancel each other's bias.
        let signs = [1.0, -1.0].into_iter().cycle().take(points);
        let surveys = Vec::from_iter(signs.filter_map(|sign| {
            self.settle(sweeps, GAINS[1], batch);
            (!batch.must_stop()).then(|| self.survey(sign))?
        }));
        Survey::mean(&surveys).iter().for_each(|mean| self.refit(mean));
        surveys
    }

    /// A group's mode moves with the other plates, and its reference must cover all of that range.
    fn widen(&mut self, surveys: &[Survey]) {
        for (number, stage) in self.separation.plates.iter().enumerate() {
            let mode_at = |survey: &Survey| {
                let (mut mode, mut offsets) = (picked(stage, &survey.slopes), Vec::new());
                self.references[number].solve(&mut mode);
                self.following.offsets(
                    stage,
                    &self.references[number],
                    &survey.point,
                    &mut offsets,
                );
                mode.iter().zip(offsets).map(|(step, offset)| step + offset).collect()
            };
            let modes = Vec::from_iter(surveys.iter().map(mode_at));
            self.references[number].widen(&modes);
        }
    }

    fn settle(&mut self, sweeps: usize, gain: f64, batch: &mut Batch) {
        for _ in 0..sweeps {
            if !batch.must_stop() {
                self.sweep(gain, batch);
            }
        }
    }

    fn refit(&mut self, survey: &Survey) {
        let (separation, Following { leaders, anchor, directions }) =
            (self.separation, &mut self.following);
        for ((stage, curvatures), reference) in
            separation.stages().zip(&survey.curvatures).zip(&mut self.references)
        {
            let mut steps = match stage.is_followed {
                true => directions.iter().map(|direction| dot(direction, &survey.slopes)).collect(),
                false => picked(stage, &survey.slopes),
            };
            reference.set_precisions(curvatures);
            reference.solve(&mut steps);
            reference.centres =
                picked(stage, &survey.point).iter().zip(steps).map(|(x, step)| x + step).collect();
        }
        *anchor = leaders.iter().map(|&at| survey.point[at]).collect();
        for (direction, response) in directions.iter_mut().zip(&survey.responses) {
            let followers = separation.plates.iter().chain(&separation.hyper);
            for (number, (stage, reference)) in followers.zip(&self.references).enumerate() {
                // Each plate takes only its share of a correction, as the others may make the same one.
                let sharers =
                    if number < separation.plates.len() { separation.plates.len() } else { 1 };
                let mut correction = picked(stage, response);
                reference.solve(&mut correction);
                stage
                    .coordinates
                    .iter()
                    .zip(correction)
                    .for_each(|(&at, by)| direction[at] -= by / sharers as f64);
            }
        }
    }
}
