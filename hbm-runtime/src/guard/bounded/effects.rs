//! Rules that integrate parameters out of a location, which smooths the spike at an exact fit.

use super::peak::{Centre, Link};
use super::spike::{Class, Spike, discount};
use super::witness::Witnesses;
use crate::distributions::{Cauchy, Normal, StudentT};
use crate::graph::{Formula, Law, Node, NodeId, Role, Shape, Variable, VariableId};
use crate::guard::analysis::{
    Affine, Atom, ByRow, Design, Echelon, Keys, Moments, Ranges, Reduced, Unknown,
};
use crate::guard::exact::{Interval, Residue};

/// A location, and the parameters that the model uses only as its linear coefficients.
struct Linear {
    design: Design,
    link: Link,
    coefficients: Vec<VariableId>,
}

impl Linear {
    fn of(spike: &Spike) -> Option<Self> {
        let Centre::Location(location, link) = spike.peak.centre else { return None };
        let (data, graph) = (spike.ranges.data, spike.ranges.data.graph());
        let form = Affine::of(data, location);
        let statements = graph.variables.iter().filter(|v| !matches!(v.role, Role::Derived(_)));
        let mut entangled: Vec<_> =
            statements.flat_map(Variable::formulas).map(|f| f.node).collect();
        entangled.swap_remove(entangled.iter().position(|&node| node == location)?);
        entangled.extend(form.terms.iter().filter_map(|term| match term.atom {
            Atom::Value(node) if !matches!(graph.nodes[node], Node::Latent(..)) => Some(node),
            _ => None,
        }));
        let design = Design::new(data, spike.shape, &form);
        let mut coefficients: Vec<_> =
            design.terms.iter().filter_map(|term| Some(term.read?.0)).collect();
        coefficients.sort_unstable();
        coefficients.dedup();
        for node in entangled.into_iter().flat_map(|root| graph.subtree(root)) {
            coefficients.retain(
                |&kept| !matches!(graph.nodes[node], Node::Latent(read, _) if read == kept),
            );
        }
        Some(Self { design, link, coefficients })
    }
}

/// If r rows are independent in coefficients that have bounded prior densities, integrating over r
/// of those bounds the r densities. The other rows each leave a power of κ.
pub(super) fn absorbing_coefficients(spike: &mut Spike, moments: &mut Moments) -> bool {
    let Some(Linear { design, mut coefficients, .. }) = Linear::of(spike) else { return false };
    coefficients.retain(|&variable| has_bounded_density(spike.ranges, variable));
    let smooth = |column: Unknown| coefficients.iter().any(|&variable| column.belongs_to(variable));
    let mut echelon = Echelon::new(spike.y.len());
    let mut is_left = |&&row: &&u32| {
        let mut entries = design.equation::<Residue>(row as usize, 0.0).entries;
        entries.retain(|&(column, _)| smooth(column));
        !matches!(echelon.push(row, entries), Reduced::Independent)
    };
    let left = |class: &Class| class.rows.iter().filter(&mut is_left).count() as f64;
    spike.charge(moments, spike.classes.iter().map(left))
}

pub(super) fn has_bounded_density(ranges: &Ranges, variable: VariableId) -> bool {
    let variable = &ranges.data.graph().variables[variable];
    variable.scalar_law().is_some_and(|law| {
        let wide = |scale: &Formula| ranges.hull(variable.shape, scale.node).power_is_bounded(-1.0);
        (law.family.is::<Normal>() || law.family.is::<Cauchy>() || law.family.is::<StudentT>())
            && law.arguments.last().is_some_and(wide)
    })
}

/// A Normal effect that only one row reads integrates out. Its prior mean joins that row's location,
/// and its sd joins the row's scale, so a spike needs all of the scales to vanish together.
pub(super) fn private_effects(spike: &mut Spike, moments: &mut Moments) -> bool {
    let Some(Linear { mut design, link, coefficients }) = Linear::of(spike) else { return false };
    let data = spike.ranges.data;
    let rows: Vec<u32> =
        spike.classes.iter().flat_map(|class| class.rows.iter().copied()).collect();
    let private = |&variable: &VariableId| Effect::private(spike, &design, variable, &rows);
    let effects: Vec<_> = coefficients.iter().filter_map(private).collect();
    if effects.is_empty() {
        return false;
    }
    let mut keys = Keys::up_to_a_factor(data, spike.shape, spike.peak.node);
    let noise = Scale {
        shape: spike.shape,
        node: spike.peak.node,
        rows: (0..spike.y.len() as u32).map(Some).collect(),
    };
    let mut scales = vec![noise];
    scales.extend(effects.iter().filter_map(|effect| effect.join(spike, &design, &mut keys)));
    for effect in &effects {
        design.substitute(data, effect.variable, &Affine::of(data, effect.mean));
    }
    let mut classes = keys.partition(rows).into_iter().map(Class::new).collect();
    let mut witnesses = Witnesses::new(&design, spike.y, link);
    discount(&mut classes, spike.peak.decay, |rows, enough| witnesses.misses(rows, enough));
    weightings(scales.len(), spike.y.len())
        .any(|weights| moments.attempt(|m| share(m, &scales, &weights, &classes)))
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
        let (data, graph) = (spike.ranges.data, spike.ranges.data.graph());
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
        let (data, rows) = (spike.ranges.data, spike.y.len());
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
