//! Where the evidence could diverge under a proper prior, for the probe to look.

use rustc_hash::FxHashMap;

use super::peak::Centre;
use super::spike::Spike;
use super::witness::Witnesses;
use crate::data::Dataset;
use crate::graph::{Law, Node, Role, Unary, Variable, VariableId};
use crate::guard::analysis::{Design, Location, elements, reads};

/// The most classes of rows whose scales are suspected.
const MOST_CLASSES: usize = 3;
/// A sample is clear of exact fits if it has this many misses, and this many for each exact fit.
const ENOUGH_MISSES: usize = 16;
/// It is not if one value makes up more than this share of it.
const COMMON: f64 = 0.125;

/// A parameter that may make a density concentrate.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Suspect {
    pub variable: VariableId,
    /// None for all of them.
    pub element: Option<usize>,
    /// −1 or 1 if it does so only as it falls, or only as it rises.
    pub way: Option<f64>,
}

impl Suspect {
    /// Whatever a statement reads, but for a location.
    pub(super) fn of_statement(data: &Dataset, variable: &Variable) -> Vec<Self> {
        let (location, correlation) = match &variable.role {
            Role::Observed(_, law) => (Location::of(law).map(|location| location.at), None),
            Role::ObservedVector(_, Law::MvNormal { correlation, .. }) => {
                (Some(0), Some(*correlation))
            }
            Role::ObservedVector(_, Law::MvStudentT { correlation, .. }) => {
                (Some(1), Some(*correlation))
            }
            _ => (None, None),
        };
        let others =
            variable.formulas().into_iter().enumerate().filter(|&(k, _)| Some(k) != location);
        let variables = others.flat_map(|(_, formula)| reads(data.graph(), formula.node));
        variables
            .chain(correlation)
            .map(|variable| Self { variable, element: None, way: None })
            .collect()
    }

    /// What the concentration reads, in the classes that are furthest from being bounded.
    pub(super) fn of_spike(spike: &Spike) -> Vec<Self> {
        let (data, peak) = (spike.part.ranges.data, &spike.peak);
        let mut classes: Vec<_> = spike.classes.iter().map(|class| &class.rows[..]).collect();
        // A lone row's density has a pole only at special values, which the rules would have seen.
        classes.retain(|rows| rows.len() > 1 || !matches!(peak.centre, Centre::Location(..)));
        classes.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        if peak.decay.is_finite() && seldom_exact(spike, &classes) {
            return Vec::new();
        }
        let root = match data.graph().nodes[peak.node] {
            Node::Unary(Unary::Sqrt | Unary::Exp, inner) => inner,
            _ => peak.node,
        };
        let mut suspects = Vec::new();
        for node in data.graph().subtree(root) {
            let Some((variable, elements)) = elements(data, spike.part.shape, node) else {
                continue;
            };
            let way = (node == root).then(|| peak.exponent.signum());
            let element = |rows: &&[u32]| Some(elements[rows[0] as usize] as usize);
            let read = classes.iter().take(MOST_CLASSES).map(element);
            suspects.extend(read.map(|element| Self { variable, element, way }));
        }
        suspects
    }
}

/// A heavy-tailed density spikes only if many rows are fitted exactly, or its tails are very heavy.
/// No search can rule out a few such rows, but a sample can show that they are not many.
fn seldom_exact(spike: &Spike, classes: &[&[u32]]) -> bool {
    let (part, Some((form, link))) = (spike.part, spike.centre()) else { return false };
    let design = Design::new(part.ranges.data, part.shape, &form);
    let mut witnesses = Witnesses::new(&design, part.y, link);
    classes.iter().take(MOST_CLASSES).all(|rows| {
        let sample = witnesses.sample(&witnesses.grouped(rows));
        let mut counts = FxHashMap::<u64, usize>::default();
        sample
            .iter()
            .for_each(|&row| *counts.entry(part.y[row as usize].to_bits()).or_default() += 1);
        let tied = counts.values().any(|&count| count as f64 > COMMON * sample.len() as f64);
        let (misses, fits) = witnesses.misses_and_exact_fits(&sample);
        !tied && misses >= ENOUGH_MISSES * fits.max(1)
    })
}
