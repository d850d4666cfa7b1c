//! Rules that integrate parameters out of a location, which smooths the spike at an exact fit.

use rustc_hash::FxHashMap;

use super::Ledger;
use super::component::Component;
use super::peak::{Centre, Link, Peak};
use super::spike::{Class, Spike, discount};
use super::witness::Witnesses;
use crate::distributions::Form;
use crate::distributions::Normal;
use crate::graph::{Law, Node, NodeId, Role, Shape, Variable, VariableId};
use crate::guard::analysis::{
    Affine, Atom, ByRow, Design, Echelon, Keys, Location, Moments, Ranges, Reduced, is_root, part,
    reads,
};
use crate::guard::exact::{Interval, Residue};

/// The rows of each class that show whether absorbing can succeed.
const FIRST_ROWS: usize = 64;

/// A location, and the parameters that the model uses only as linear coefficients of it, or of the
/// locations of the same mixture.
struct Linear {
    design: Design,
    link: Link,
    coefficients: Vec<VariableId>,
}

impl Linear {
    fn of(spike: &Spike) -> Option<Self> {
        let Centre::Location(location, link) = spike.peak.centre else { return None };
        let (data, graph) = (spike.part.ranges.data, spike.part.ranges.data.graph());
        let counts = |v: &&Variable| {
            !matches!(v.role, Role::Derived(_) | Role::Predicted(_)) && data.rows(v.shape) > 0
        };
        let statements = graph.variables.iter().filter(counts);
        let mut entangled: Vec<_> =
            statements.flat_map(Variable::formulas).map(|f| f.node).collect();
        let centre =
            |part: &Component| match Peak::of(part.ranges, part.shape, &part.law, part.y)?.centre {
                Centre::Location(node, _) => Some(node),
                _ => None,
            };
        for location in spike.siblings.iter().filter_map(centre) {
            entangled.swap_remove(entangled.iter().position(|&node| node == location)?);
            entangled.extend(Affine::of(data, location).terms.iter().filter_map(|term| {
                match term.atom {
                    Atom::Value(node) if !matches!(graph.nodes[node], Node::Latent(..)) => {
                        Some(node)
                    }
                    _ => None,
                }
            }));
        }
        let design = Design::new(data, spike.part.shape, &Affine::of(data, location));
        let mut coefficients: Vec<_> =
            design.terms.iter().filter_map(|term| Some(term.read?.0)).collect();
        coefficients.sort_unstable();
        coefficients.dedup();
        let used: Vec<_> = entangled.into_iter().flat_map(|root| reads(graph, root)).collect();
        coefficients.retain(|kept| !used.contains(kept) && !data.slots(*kept).is_empty());
        Some(Self { design, link, coefficients })
    }
}

/// Of the rows that share a centre, only those with one value of y can be near it. If r centres are
/// independent in coefficients that have bounded prior densities, integrating over r of those bounds
/// one such row of each. The other such rows each leave a power of κ.
pub(super) fn absorbing_coefficients(spike: &mut Spike, ledger: &mut Ledger) -> bool {
    let Some(Linear { design, mut coefficients, .. }) = Linear::of(spike) else { return false };
    coefficients.retain(|&variable| has_bounded_density(spike.part.ranges, variable));
    let (mut keys, y) = (design.keys(), spike.part.y);
    let mut left = |rows: &[u32], absorbed: &mut Echelon| {
        let (mut counts, mut modes, mut left) = (FxHashMap::default(), FxHashMap::default(), 0);
        for &row in rows {
            let centre = keys.number(row as usize);
            // Adding 0 turns −0 into 0.
            let count = counts.entry((centre, (y[row as usize] + 0.0).to_bits())).or_insert(0);
            let mode = modes.entry(centre).or_insert(0);
            *count += 1;
            if *count > *mode {
                *mode = *count;
                let mut entries = design.equation::<Residue>(row as usize, 0.0).entries;
                entries.retain(|(column, _)| coefficients.iter().any(|&id| column.belongs_to(id)));
                left += u32::from(
                    *mode > 1 || !matches!(absorbed.push(row, entries), Reduced::Independent),
                );
            }
        }
        f64::from(left)
    };
    let (classes, mut spare) = (spike.classes.iter(), Echelon::new(y.len()));
    let first = classes
        .clone()
        .map(|class| left(&class.rows[..class.rows.len().min(FIRST_ROWS)], &mut spare));
    spike.charge(&mut ledger.moments.clone(), first)
        && spike.charge(
            &mut ledger.moments,
            classes.map(|class| left(&class.rows, &mut ledger.absorbed)),
        )
}

/// Whether its elements' joint density is bounded, whatever its parents are.
pub(super) fn has_bounded_density(ranges: &Ranges, variable: VariableId) -> bool {
    let variable = &ranges.data.graph().variables[variable];
    let Role::Latent(Law::Scalar(law) | Law::Ordered(law)) = &variable.role else { return false };
    let base = match law.family.form() {
        Form::Truncated { base, .. } if is_root(ranges.data, variable) => base,
        _ => law.family,
    };
    let scale = Location::of_shift(&part(law, base, 0)).and_then(|location| location.scale);
    scale.is_some_and(|k| ranges.hull(variable.shape, law.arguments[k].node).power_is_bounded(-1.0))
}

/// A Normal effect that only one row reads integrates out. Its prior mean joins that row's location,
/// and its sd joins the row's scale, so a spike needs all of the scales to vanish together.
pub(super) fn private_effects(spike: &mut Spike, ledger: &mut Ledger) -> bool {
    let linear = (!spike.part.mixed && !spike.part.truncated).then(|| Linear::of(spike)).flatten();
    let Some(Linear { mut design, link, coefficients }) = linear else { return false };
    let data = spike.part.ranges.data;
    let rows: Vec<u32> =
        spike.classes.iter().flat_map(|class| class.rows.iter().copied()).collect();
    let private = |&variable: &VariableId| Effect::private(spike, &design, variable, &rows);
    let effects: Vec<_> = coefficients.iter().filter_map(private).collect();
    if effects.is_empty() {
        return false;
    }
    let mut keys = Keys::up_to_a_factor(data, spike.part.shape, spike.peak.node);
    let noise = Scale {
        shape: spike.part.shape,
        node: spike.peak.node,
        rows: (0..spike.part.y.len() as u32).map(Some).collect(),
    };
    let mut scales = vec![noise];
    scales.extend(effects.iter().filter_map(|effect| effect.join(spike, &design, &mut keys)));
    for effect in &effects {
        design.substitute(data, effect.variable, &Affine::of(data, effect.mean));
    }
    let mut classes = keys.partition(rows).into_iter().map(Class::new).collect();
    let mut witnesses = Witnesses::new(&design, spike.part.y, link);
    discount(&mut classes, spike.peak.decay, |rows, enough| witnesses.misses(rows, enough));
    weightings(scales.len(), spike.part.y.len())
        .any(|weights| ledger.moments.attempt(|m| share(m, &scales, &weights, &classes)))
}

/// A Normal variable, or a Normal vector, no element of which is shared between rows.
struct Effect {
    variable: VariableId,
    mean: NodeId,
    sd: NodeId,
    /// The length of a vector whose elements are dependent.
    length: Option<u32>,
}

/// One of the sds that add up to a row's scale.
struct Scale {
    shape: Shape,
    node: NodeId,
    /// For each row of the observation that it is part of, its own row.
    rows: Vec<Option<u32>>,
}

impl Effect {
    fn private(spike: &Spike, design: &Design, variable: VariableId, rows: &[u32]) -> Option<Self> {
        let (data, graph) = (spike.part.ranges.data, spike.part.ranges.data.graph());
        let shape = graph.variables[variable].shape;
        let (mean, sd, length) = match &graph.variables[variable].role {
            Role::Latent(Law::Scalar(law)) if law.family.is::<Normal>() => {
                (&law.arguments[0], &law.arguments[1], None)
            }
            Role::Latent(Law::MvNormal { mean, sd, .. }) => {
                (mean, sd, Some(data.rows(&shape[shape.len() - 1..]) as u32))
            }
            _ => return None,
        };
        let mut terms = design.terms.iter().filter(|term| term.reads(variable));
        let first = terms.next()?;
        let unit = |elements: &ByRow<u32>, row: u32| {
            (elements[row as usize] / length.unwrap_or(1)) as usize
        };
        let together = terms.all(|term| {
            rows.iter().all(|&row| unit(&term.elements, row) == unit(&first.elements, row))
        });
        let mut taken = vec![false; data.slots(variable).len()];
        let unshared = rows
            .iter()
            .all(|&row| !std::mem::replace(&mut taken[unit(&first.elements, row)], true));
        (together && unshared).then_some(Self { variable, mean: mean.node, sd: sd.node, length })
    }

    /// Makes rows with one key have variances from this effect in a fixed ratio. Returns its sd, if
    /// that bounds the variance from below: it does not where several terms could cancel.
    fn join(&self, spike: &Spike, design: &Design, keys: &mut Keys) -> Option<Scale> {
        let (data, rows) = (spike.part.ranges.data, spike.part.y.len());
        let shape = data.graph().variables[self.variable].shape;
        let terms: Vec<_> = design.terms.iter().filter(|term| term.reads(self.variable)).collect();
        if let [term] = terms[..] {
            keys.add(ByRow((0..rows).map(|row| term.is_present(row).into()).collect()));
            keys.add_gathered(&Keys::up_to_a_factor(data, shape, self.sd), &term.elements);
            let rows =
                (0..rows).map(|row| term.is_present(row).then(|| term.elements[row])).collect();
            return Some(Scale { shape, node: self.sd, rows });
        }
        for term in terms {
            term.add_coefficient(keys);
            keys.add(term.elements.map(|element| (element % self.length.unwrap_or(1)).into()));
            keys.add_gathered(&Keys::of(data, shape, self.sd), &term.elements);
        }
        None
    }
}

/// Ways to share a power among scales, of which the first is the noise: all on one, evenly, or
/// nearly all on the noise, which suits a noise scale for each row.
fn weightings(scales: usize, rows: usize) -> impl Iterator<Item = Vec<f64>> {
    let favouring =
        move |one, rest| (0..scales).map(|k| if k == one { 1.0 } else { rest }).collect();
    let mixed = [favouring(0, 1.0), favouring(0, 1e-3 / rows as f64)];
    (0..scales).map(move |one| favouring(one, 0.0)).chain(mixed)
}

/// A row's scale is at least any weighted geometric mean of its parts.
fn share(moments: &mut Moments, scales: &[Scale], weights: &[f64], classes: &[Class]) -> bool {
    let weight =
        |k: usize, row: usize| Interval::point(scales[k].rows[row].map_or(0.0, |_| weights[k]));
    scales.iter().enumerate().all(|(k, scale)| {
        let load = |class: &Class| {
            let row = class.rows[0] as usize;
            let total = (1..scales.len()).fold(weight(0, row), |total, k| total + weight(k, row));
            let part = if total.above(0.0) {
                weight(k, row) / total
            } else {
                Interval::point(f64::from(k == 0))
            };
            Some((scale.rows[row]?, (part * Interval::point(class.power)).upper.at))
                .filter(|load| load.1 > 0.0)
        };
        moments.include(
            scale.shape,
            scale.node,
            -1.0,
            &classes.iter().filter_map(load).collect::<Vec<_>>(),
        )
    })
}
