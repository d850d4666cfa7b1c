//! Looks for other modes of a block that is not log-concave.

use super::laplace::approximate_block;
use super::modes::NEGLIGIBLE_LOG_MASS;
use super::newton::height;
use crate::density::{Density, Evaluator};
use crate::gaussian::Slopes;
use crate::math::dense::dot;
use crate::random::Batch;

const RIVAL_STARTS: usize = 2;
/// The shared variables along which a mixture is scanned, and the stops on each side.
const SCANNED_AXES: usize = 12;
const SCAN_STOPS: i32 = 100;
/// In sds of the approximation.
const RIVAL_DISTANCE: f64 = 7.0;

/// A draw at the block's mode given `hyper`, and one at each other that is far off and about as high,
/// which chains that all start from that approximation would miss together. `blank` is the same
/// density before any approximation, so that its z are draws from the prior.
pub(super) fn rival_modes(
    density: &Density,
    blank: &Density,
    hyper: &[f64],
    batch: &mut Batch,
) -> Option<Vec<Vec<f64>>> {
    let (mut evaluator, zeros) = (Evaluator::new(density), vec![0.0; density.block.dimension()]);
    let (own_height, mut start) = (height(&mut evaluator, hyper), zeros.clone());
    let (own, direction) =
        (evaluator.workspace.values.clone(), density.block.deviations(&evaluator.block));
    let shared = density.block.arrangement().1;
    let mut scanned = rises_of_mixture(blank, &own, batch);
    let rivals = (0..RIVAL_STARTS + scanned.len()).filter_map(|attempt| {
        // Every other start mirrors the last, which finds a twin that only signs tell apart.
        if attempt >= RIVAL_STARTS {
            start = scanned.pop()?;
        } else if attempt % 2 == 0 {
            batch.normals(&mut start)
        } else {
            start.iter_mut().for_each(|z| *z = -*z)
        }
        let mut other = blank.clone();
        approximate_block(&mut other, hyper, &start);
        let mut climbed = Evaluator::new(&other);
        climbed.set_hyper(hyper);
        climbed.set_white(&zeros);
        evaluator.workspace.values.copy_from_slice(&climbed.workspace.values);
        let white = evaluator.white_of_draw(&mut batch.stream);
        // A group with two modes of its own is left to the heavy tails of its moves.
        let far =
            |coordinates: &[f64]| coordinates.iter().filter(|z| z.abs() > RIVAL_DISTANCE).count();
        // Many groups may also be far off along a ridge, but they then point the same way.
        let other_direction = other.block.deviations(&climbed.block);
        let lengths =
            (dot(&direction, &direction) * dot(&other_direction, &other_direction)).sqrt();
        let turned = dot(&direction, &other_direction) < 0.5 * lengths;
        let is_rival = (far(&white[..shared]) > 0 && (turned || !density.block.is_tangled())
            || 4 * far(&white) > white.len() && turned)
            && evaluator.log_density(&white) > own_height - NEGLIGIBLE_LOG_MASS;
        is_rival.then_some(climbed.workspace.values)
    });
    Some([own.clone()].into_iter().chain(rivals).collect::<Vec<_>>())
        .filter(|draws| draws.len() > 1)
}

/// A mixture's likelihood is level away from its modes, so a climb from the prior seldom finds one.
/// These are the z of `blank` at which it peaks again as one shared variable leaves `draw`.
fn rises_of_mixture(blank: &Density, draw: &[f64], batch: &mut Batch) -> Vec<Vec<f64>> {
    if !blank.block.has_mixture() {
        return Vec::new();
    }
    let mut evaluator = Evaluator::new(blank);
    evaluator.set_draw(draw);
    let own = evaluator.white_of_draw(&mut batch.stream);
    let axes = 0..blank.block.arrangement().1.min(SCANNED_AXES);
    let mut rise = |axis: usize, direction: f64| {
        let (mut white, mut best) = (own.clone(), None);
        let (origin, mut has_left) = (evaluator.joint(&own, Slopes::None), false);
        let mut previous = origin;
        for stop in (0..SCAN_STOPS).rev() {
            white[axis] = own[axis] + direction * 8.0 * 0.87f64.powi(stop);
            let here = evaluator.joint(&white, Slopes::None);
            let has_risen = here > std::mem::replace(&mut previous, here);
            has_left |= (here - origin).abs() > 2.0;
            if has_left && has_risen && best.as_ref().is_none_or(|&(top, _)| here > top) {
                best = Some((here, white.clone()));
            }
        }
        best.map(|(_, white)| white)
    };
    axes.flat_map(|axis| [rise(axis, 1.0), rise(axis, -1.0)]).flatten().collect()
}

/// The density approximated at a mode of a mixture that dwarfs the present one, if there is any.
/// A first climb often ends where every row is an outlier.
pub(super) fn at_higher_mode(
    density: &Density,
    blank: &Density,
    hyper: &[f64],
    batch: &mut Batch,
) -> Option<Density> {
    let mut evaluator = Evaluator::new(density);
    let least = height(&mut evaluator, hyper) + NEGLIGIBLE_LOG_MASS;
    let climb = |start: Vec<f64>| {
        let mut other = blank.clone();
        approximate_block(&mut other, hyper, &start);
        (height(&mut Evaluator::new(&other), hyper), other)
    };
    let climbed =
        rises_of_mixture(blank, &evaluator.workspace.values, batch).into_iter().map(climb);
    climbed.filter(|(own, _)| *own > least).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, best)| best)
}
