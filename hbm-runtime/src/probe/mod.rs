//! The numerical probe, for models that no rule of the guard decides. It never proves anything.
//!
//! It walks each suspect coordinate far out both ways, and watches the marginal mass that is left.

mod trend;
mod walk;

use crate::data::Dataset;
use crate::density::{Density, Hyper};
use crate::distributions::Uniform;
use crate::graph::{Role, Variable};
use crate::guard::{Suspect, ancestry, is_improper};
use crate::plan::Starts;
use crate::random::Batch;
use crate::{Evidence, Rewrites, Verdict, stream};
use trend::Trend;
use walk::Walker;

/// A model with no hierarchy and this few parameters is probed as it is written.
const MOST_PLAIN: usize = 12;
/// The most coordinates that are maximised over. Beyond it, those of large plates are held.
const MOST_FREE: usize = 48;
const SMALL_PLATE: usize = 8;

/// Grades `open`, an undecided verdict on a model whose evidence is known to be positive.
pub(crate) fn probe(dataset: &Dataset, open: Verdict) -> Verdict {
    let proper = open.suspects.is_some();
    let (evidence, finding) = examine(dataset, &open, proper)
        .unwrap_or((Evidence::Undecided, "a numerical probe could not be made".to_owned()));
    let reason = match evidence {
        Evidence::Finite if proper => format!(
            "the prior is proper, so only data that the model fits exactly can make the evidence \
             infinite, and {finding}"
        ),
        Evidence::Finite => finding,
        _ => format!(
            "{finding}; {}. To sample regardless, use `Settings::assume_finite`",
            open.reason()
        ),
    };
    open.probed(evidence, reason)
}

fn examine(dataset: &Dataset, open: &Verdict, proper: bool) -> Option<(Evidence, String)> {
    if open.suspects.as_ref().is_some_and(Vec::is_empty) {
        return Some((
            Evidence::Finite,
            "a sample of the rows shows no sign that many are".to_owned(),
        ));
    }
    let density = density(dataset, open.inside.is_empty());
    let crowded = density.hyper_dimension() > MOST_FREE;
    // No curvature tells how much room the walls of a Uniform leave for the other coordinates.
    let is_uniform = |variable: &Variable| matches!(&variable.role, Role::Observed(_, law) if law.family.is::<Uniform>());
    let walled = !open.inside.is_empty() && dataset.graph().variables.iter().any(is_uniform);
    ((proper || !crowded) && (!walled || density.hyper_dimension() == 1)).then_some(())?;
    let free = density.hyper.iter().filter(|own| !crowded || own.slots.len() <= SMALL_PLATE);
    let free = free.flat_map(|own| own.coordinates.clone()).collect();
    let mut batch = Batch::new(stream(0), density.level);
    let start = Starts::new(dataset, &density).inside(&open.inside).best(&density, 6, &mut batch);
    let mut walker = Walker::new(dataset, density.clone(), &start.ok()?, free, proper);

    let mut unclear = None;
    for variable in &density.hyper {
        for (coordinate, way) in walks(variable, open.suspects.as_deref()) {
            let limit = || spell_limit(dataset, variable, coordinate, way);
            match walker.walk(coordinate, variable.transform.is_bounded(), way) {
                Trend::Falls => {}
                Trend::Persists => {
                    let finding = format!(
                        "a numerical probe found that the mass does not die out as {}",
                        limit()
                    );
                    return Some((Evidence::Infinite, finding));
                }
                Trend::Unclear => {
                    unclear.get_or_insert_with(limit);
                    walker.hurry();
                }
            }
        }
    }
    Some(match unclear {
        Some(limit) => (
            Evidence::Undecided,
            format!("a numerical probe could not tell whether the mass dies out as {limit}"),
        ),
        None => (
            Evidence::Finite,
            "a numerical probe found no direction in which the mass escapes".to_owned(),
        ),
    })
}

/// Hierarchies are whitened, unless that would hide an improper coordinate or some of the
/// likelihood, or there are walls.
fn density(dataset: &Dataset, smooth: bool) -> Density {
    let graph = dataset.graph();
    let plain = || Density::new(dataset, Rewrites { whiten: false, ..Rewrites::all(true) });
    let latents =
        || graph.variables.iter().enumerate().filter(|(_, v)| matches!(v.role, Role::Latent(_)));
    let level = latents().all(|(_, v)| v.formulas().iter().all(|formula| graph.is_known(formula)));
    let size: usize = latents().map(|(id, _)| dataset.slots(id).len()).sum();
    if !smooth || (level && size <= MOST_PLAIN) {
        return plain();
    }
    let improper = ancestry(graph, |id| is_improper(&graph.variables[id]));
    let whitened = Density::new(dataset, Rewrites::all(true));
    let hides = whitened.sums_over_block || whitened.block.variables().any(|id| improper[id]);
    if hides { plain() } else { whitened }
}

/// The coordinates of `variable` that are walked, each with a direction. Where the prior's mass is
/// finite, only what makes a density concentrate can make the evidence infinite.
fn walks(variable: &Hyper, suspects: Option<&[Suspect]>) -> Vec<(usize, f64)> {
    let by_element = variable.slots.len() == variable.coordinates.len();
    let is_suspect = |&(coordinate, way): &(usize, f64), suspect: &Suspect| {
        let element = coordinate - variable.coordinates.start;
        suspect.variable == variable.variable
            && suspect
                .element
                .filter(|_| by_element)
                .map_or(element < SMALL_PLATE, |own| own == element)
            && suspect.way.filter(|_| by_element).is_none_or(|own| own == way)
    };
    let all = variable.coordinates.clone().flat_map(|k| [(k, -1.0), (k, 1.0)]);
    all.filter(|walk| {
        suspects.is_none_or(|all| all.iter().any(|suspect| is_suspect(walk, suspect)))
    })
    .collect()
}

fn spell_limit(dataset: &Dataset, variable: &Hyper, coordinate: usize, way: f64) -> String {
    let name = match variable.slots.len() == variable.coordinates.len() {
        true => dataset.element_name(variable.variable, coordinate - variable.coordinates.start),
        false => dataset.graph().variables[variable.variable].name.to_owned(),
    };
    let limit = match (variable.transform.is_bounded(), way > 0.0) {
        (true, true) => "rises to the top of its range",
        (true, false) => "falls to the bottom of its range",
        (false, true) => "→ ∞",
        (false, false) => "→ −∞",
    };
    format!("`{name}` {limit}")
}
