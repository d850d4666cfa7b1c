//! Bounds a Uniform likelihood whose width could otherwise shrink to 0.

use super::component::Component;
use super::effects::has_bounded_density;
use super::witness::Witnesses;
use crate::distributions::Uniform;
use crate::graph::{Node, Role, Variable};
use crate::guard::analysis::{Affine, Atom, Design, Echelon, Reduced, Unknown, reads};
use crate::guard::exact::Residue;

/// Each y lies within the width of either end. So if one end cannot fit the rows that share a
/// width, the likelihood is 0 unless that width is at least some δ > 0.
pub(super) fn held_open_by_the_data(part: &Component) -> bool {
    let (data, law) = (part.ranges.data, &part.law);
    if !law.family.is::<Uniform>() || !part.is_whole() {
        return false;
    }
    let (y, end) = (part.y, |k: usize| Affine::of(data, law.arguments[k].node));
    let width = Design::new(data, part.shape, &end(1).minus(end(0)));
    let classes = width.keys().partition((0..y.len() as u32).collect());
    let ends = [0, 1].map(|k| Design::new(data, part.shape, &end(k)));
    let mut witnesses = ends.each_ref().map(|end| Witnesses::new(end, y, None));
    classes.iter().all(|rows| witnesses.iter_mut().any(|end| end.misses(rows, 1) > 0))
}

/// If the rows are independent in coefficients that shift both ends, have bounded prior densities
/// and have no other use, integrating over those bounds the likelihood, whatever the widths.
pub(super) fn absorbed_by_coefficients(part: &Component) -> bool {
    let (ranges, law, data, graph) =
        (part.ranges, &part.law, part.ranges.data, part.ranges.data.graph());
    let variable = &graph.variables[part.id];
    if !law.family.is::<Uniform>() || !part.is_whole() {
        return false;
    }
    let end = |k: usize| Affine::of(data, law.arguments[k].node);
    let atoms = |form: Affine| {
        form.terms.into_iter().filter_map(|term| match term.atom {
            Atom::Value(node) => Some(node),
            _ => None,
        })
    };
    let others = graph.variables.iter().filter(|other| {
        !std::ptr::eq(*other, variable)
            && !matches!(other.role, Role::Derived(_) | Role::Predicted(_))
    });
    let elsewhere = others.flat_map(Variable::formulas).map(|formula| formula.node);
    let nonlinear = atoms(end(0)).filter(|&node| !matches!(graph.nodes[node], Node::Latent(..)));
    let uses = elsewhere.chain(nonlinear).chain(atoms(end(1).minus(end(0))));
    let used: Vec<_> = uses.flat_map(|node| reads(graph, node)).collect();
    let smooth: Vec<_> = reads(graph, law.arguments[0].node)
        .filter(|id| !used.contains(id) && has_bounded_density(ranges, *id))
        .collect();
    let (design, rows) = (Design::new(data, part.shape, &end(0)), data.rows(part.shape));
    let wanted = |column: Unknown| smooth.iter().any(|&id| column.belongs_to(id));
    let mut echelon = Echelon::new(rows);
    (0..rows).all(|row| {
        matches!(echelon.push(0, design.row::<Residue>(row, 0.0, wanted)), Reduced::Independent)
    })
}
