//! Metropolis within Gibbs, for groups that their own data determine well. One pass over the rows
//! moves every group of a plate, where NUTS would take dozens of gradients.

mod alignment;
mod fitting;
mod reference;
mod survey;

use self::reference::Reference;
use super::alternating::probability;
use super::gains::Gains;
use super::{Mover, Transition};
use crate::density::{Addends, Density, Evaluator, Meaning, Separation, Stage};
use crate::math::{Column, variance};
use crate::random::Batch;

/// The hyperparameters move at most this many times a sweep for each of their coordinates.
const HYPER_MOVES: usize = 3;

pub(crate) struct Gibbs<'a> {
    separation: &'a Separation,
    /// Its workspace has the current values, between moves.
    evaluator: Evaluator<'a>,
    state: Addends,
    next: Addends,
    log_density: f64,
    /// For each stage: its proposals, and how often it moves in a sweep.
    references: Vec<Reference>,
    moves: Vec<usize>,
    following: Following,
    gains: Gains,
    /// By coordinate of a stage.
    offsets: Vec<f64>,
    /// By group, the log ratio of its proposal densities; and then by group, a uniform draw.
    chances: Vec<f64>,
    /// The hyperparameters after each sweep since warm-up.
    visited: Vec<f64>,
}

/// How the groups' centres move with the shared coordinates. A move of those takes the groups along,
/// which lets an intercept trade off against its effects.
struct Following {
    /// The shared coordinates, and their values where the centres are stated.
    leaders: Vec<usize>,
    anchor: Vec<f64>,
    /// For each of them, the change in every coordinate that goes with a change of 1 in it.
    directions: Vec<Vec<f64>>,
}

impl Following {
    /// How far each of a stage's coordinates is from its centre at `point`.
    fn offsets(&self, stage: &Stage, reference: &Reference, point: &[f64], offsets: &mut Vec<f64>) {
        let centres = stage.coordinates.iter().zip(&reference.centres);
        offsets.clear();
        offsets.extend(centres.map(|(&at, centre)| point[at] - centre));
        if stage.is_followed {
            return;
        }
        for ((&leader, anchor), direction) in
            self.leaders.iter().zip(&self.anchor).zip(&self.directions)
        {
            let (distance, own) =
                (point[leader] - anchor, offsets.iter_mut().zip(&stage.coordinates));
            own.for_each(|(offset, &at)| *offset -= distance * direction[at]);
        }
    }
}

impl<'a> Gibbs<'a> {
    /// Starts at `point`, where the density must be finite.
    pub fn new(density: &'a Density, separation: &'a Separation, point: Vec<f64>) -> Self {
        let shared = separation.shared.as_ref().map_or(&[][..], |stage| &stage.coordinates);
        let axis = |&own: &usize| (0..point.len()).map(|at| f64::from(at == own)).collect();
        let following = Following {
            leaders: shared.to_vec(),
            anchor: shared.iter().map(|&at| point[at]).collect(),
            directions: shared.iter().map(axis).collect(),
        };
        let references = separation.stages().map(|stage| Reference::new(stage, &point)).collect();
        let mut moves = vec![1; separation.stages().count()];
        if let Some(stage) = &separation.hyper {
            // Only priors read the hyperparameters, so their moves are cheap.
            let rows: usize = separation.plates.iter().map(Stage::rows).sum();
            moves[separation.plates.len()] =
                (rows / (4 * stage.rows())).clamp(1, HYPER_MOVES * stage.dims);
        }
        let (gains, offsets, chances, visited) = Default::default();
        let mut chain = Self {
            separation,
            evaluator: Evaluator::new(density),
            state: density.addends(),
            next: density.addends(),
            log_density: 0.0,
            references,
            moves,
            following,
            gains,
            offsets,
            chances,
            visited,
        };
        chain.move_to(point);
        chain
    }

    fn move_to(&mut self, point: Vec<f64>) {
        let Self { evaluator, state, .. } = self;
        evaluator.set_hyper(&point);
        (state.point, self.log_density) = (point, evaluator.log_density(&[]));
        for stage in self.separation.stages() {
            stage.evaluate(evaluator.density, state, &mut evaluator.workspace);
        }
    }

    pub fn point(&self) -> &[f64] {
        &self.state.point
    }

    /// For the hyperparameter at this position, how far its variance exceeds what it has given the
    /// groups, in the units of a log scale. It is 0 for a location.
    pub fn excess_variance(&self, position: usize) -> f64 {
        let Some(Stage { dims, .. }) = self.separation.hyper else { return 0.0 };
        let mut column: Vec<f64> = (0..dims).map(|at| f64::from(at == position)).collect();
        self.references[self.separation.plates.len()].solve(&mut column);
        let draws: Vec<f64> = self.visited.iter().copied().skip(position).step_by(dims).collect();
        let (excess, given_groups) = (variance(&draws) - column[position], column[position]);
        match self.separation.meanings[position] {
            Meaning::Location => 0.0,
            Meaning::LogScale => excess,
            // Given Normal groups, a log scale's variance is 1 over twice their number.
            Meaning::Unknown { groups } => excess / given_groups / (2 * groups) as f64,
        }
    }

    /// Moves every stage, and adapts the strides with this `gain`.
    fn sweep(&mut self, gain: f64, batch: &mut Batch) -> Transition {
        let mut transition = Transition { acceptance: 1.0, ..Transition::default() };
        for (number, stage) in self.separation.stages().enumerate() {
            let moves = self.moves[number];
            let sum: f64 = (0..moves).map(|_| self.step(number, stage, gain, batch)).sum();
            transition.acceptance = transition.acceptance.min(sum / moves as f64);
            transition.evaluations += moves as u32;
        }
        Transition { log_density: self.log_density, energy: f64::NAN, ..transition }
    }

    /// Moves each group of one stage. Returns their mean probability of acceptance.
    fn step(&mut self, number: usize, stage: &Stage, gain: f64, batch: &mut Batch) -> f64 {
        let density = self.evaluator.density;
        let (groups, is_threaded) = (stage.groups(), density.is_threaded);
        self.chances.clear();
        self.chances.resize(2 * groups, 0.0);
        self.propose(number, stage, batch);
        let Self { state, next, gains, evaluator: Evaluator { workspace, .. }, .. } = self;
        let (log_ratios, uniforms) = self.chances.split_at_mut(groups);
        batch.uniforms(uniforms);
        stage.evaluate(density, next, workspace);

        gains.reset(groups);
        gains.add(&stage.owners, [&state.stretches, &next.stretches], is_threaded);
        for (term, own) in &stage.terms {
            let rows = [&state.rows[*term], &next.rows[*term]];
            gains.add(own, rows.map(|rows: &Column| rows.as_flattened()), is_threaded);
        }
        let mut accepted = 0.0;
        for (group, gained) in gains.by_group[..groups].iter_mut().enumerate() {
            let chance =
                if gained.is_finite() { probability(*gained + log_ratios[group]) } else { 0.0 };
            let moves = uniforms[group] < chance;
            self.log_density += if moves { *gained } else { 0.0 };
            (*gained, accepted) = (f64::from(moves), accepted + chance);
            if gain > 0.0 {
                self.references[number].adapt(group, chance, gain);
            }
        }
        gains.take(&stage.owners, &mut state.point, &next.point, is_threaded);
        for (term, own) in &stage.terms {
            let (old, new) = (&mut state.rows[*term], &next.rows[*term]);
            gains.take(own, old.as_flattened_mut(), new.as_flattened(), is_threaded);
        }
        stage.place(state, workspace);
        accepted / groups as f64
    }

    /// Sets the next point, and starts `chances` with each group's log ratio of proposal densities.
    fn propose(&mut self, number: usize, stage: &Stage, batch: &mut Batch) {
        let (point, next, offsets) = (&self.state.point, &mut self.next.point, &mut self.offsets);
        let (reference, following) = (&mut self.references[number], &self.following);
        following.offsets(stage, reference, point, offsets);
        next.copy_from_slice(point);
        stage.coordinates.iter().zip(&*offsets).for_each(|(&at, offset)| next[at] -= offset);
        reference.propose(offsets, &mut self.chances, batch);
        stage.coordinates.iter().zip(&*offsets).for_each(|(&at, offset)| next[at] += offset);
        if stage.is_followed {
            for (&leader, direction) in following.leaders.iter().zip(&following.directions) {
                let step = std::mem::replace(&mut next[leader], point[leader]) - point[leader];
                next.iter_mut().zip(direction).for_each(|(x, along)| *x += step * along);
            }
        }
    }
}

impl Mover for Gibbs<'_> {
    fn advance(&mut self, batch: &mut Batch) -> Transition {
        if batch.must_stop() {
            return Transition::default();
        }
        let transition = self.sweep(0.0, batch);
        let hyper = self.separation.hyper.iter().flat_map(|stage| &stage.coordinates);
        self.visited.extend(hyper.map(|&at| self.state.point[at]));
        transition
    }

    fn draw(&mut self, batch: Option<&mut Batch>) -> &[f64] {
        let Some(batch) = batch else { return self.evaluator.moved(&[]) };
        self.evaluator.draw(&[], batch)
    }
}
