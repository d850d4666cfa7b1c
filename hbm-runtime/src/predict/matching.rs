//! Which members of a table a fit knows, and so which of its parameters have draws.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Error;
use crate::data::{Dataset, Kept};
use crate::graph::{
    ColumnKind, Graph, Index, Law, Node, PlateId, PlateKind, Role, Source, Variable,
};

pub(crate) struct Matching {
    /// For each plate, each member's position in the fit. A ragged plate has none.
    pub members: Vec<Vec<Option<usize>>>,
    /// For each slot of the table's draws, the slot of the fit's that it copies.
    pub sources: Vec<Option<u32>>,
    /// For each plate, whether each member is in neither the fit nor a table that it was conditioned on.
    pub is_new: Vec<Vec<bool>>,
    /// Whether the table is other data than the fit's, so that a known group's series goes on.
    pub is_by_label: bool,
}

/// Whether a numbered plate's numbers name its members. If nothing looks them up, they are just rows.
fn has_identities(graph: &Graph, plate: PlateId) -> bool {
    let is_field = |role: &Role| matches!(role, Role::Latent(Law::Field { .. }));
    graph.columns.iter().any(|own| {
        own.kind == ColumnKind::Factor(plate) && !matches!(own.source, Source::Member(_))
    }) || graph.variables.iter().any(|own| is_field(&own.role) && own.shape.last() == Some(&plate))
        || graph.nodes.iter().any(|node| matches!(node, Node::Sum(along, _) if *along == plate))
}

fn each_plate(
    table: &Dataset,
    position: impl Fn(PlateId, usize) -> Option<usize>,
) -> Vec<Vec<Option<usize>>> {
    let of_plate = |(plate, spec): (PlateId, &crate::graph::Plate)| match spec.kind {
        PlateKind::Ragged { .. } | PlateKind::Subset { .. } => Vec::new(),
        PlateKind::Fixed { size, .. } => (0..size).map(Some).collect(),
        _ => (0..table.rows(&[plate])).map(|member| position(plate, member)).collect(),
    };
    table.graph().plates.iter().enumerate().map(of_plate).collect()
}

impl Matching {
    /// Matches by label or number. `graph` is the model's own, with its sums not written out.
    /// The slots of `later` tables follow those of `fitted`.
    pub fn by_label(
        graph: &Graph,
        fitted: &Dataset,
        later: &[Arc<Dataset>],
        table: &Dataset,
    ) -> Result<Self, Error> {
        let (mut matching, mut start) =
            (Self::of_labels(graph, fitted, table), fitted.width() as u32);
        check_sums(graph, fitted, table, &matching.members)?;
        for earlier in later {
            let Self { sources, is_new, .. } = Self::of_labels(graph, earlier, table);
            for (own, source) in matching.sources.iter_mut().zip(sources) {
                *own = own.or(source.map(|slot| start + slot));
            }
            matching
                .is_new
                .iter_mut()
                .flatten()
                .zip(is_new.concat())
                .for_each(|(own, is_new)| *own &= is_new);
            start += earlier.width() as u32;
        }
        for earlier in later {
            let extended = Self::of_labels(graph, fitted, earlier);
            let has_gaps =
                |own: &Self, data: &Dataset, id| own.sources[data.slots(id)].contains(&None);
            let is_lost = |(id, variable): &(usize, &Variable)| {
                matches!(variable.role, Role::Latent(Law::Field { .. }))
                    && has_gaps(&extended, earlier, *id)
                    && has_gaps(&matching, table, *id)
            };
            if let Some((_, variable)) = graph.variables.iter().enumerate().find(is_lost) {
                let name = variable.name;
                return Err(Error::Refit(format!(
                    "`{name}` gained values by conditioning, and cannot be carried on from them; refit with those rows"
                )));
            }
        }
        Ok(Self { is_by_label: true, ..matching })
    }

    fn of_labels(graph: &Graph, fitted: &Dataset, table: &Dataset) -> Self {
        let is_named = |plate: PlateId| {
            matches!(graph.plates[plate].kind, PlateKind::Labelled) || has_identities(graph, plate)
        };
        let named: Vec<bool> = (0..graph.plates.len()).map(is_named).collect();
        let mut members = each_plate(table, |plate, member| {
            fitted.find(plate, &table.label(plate, member)).filter(|_| named[plate])
        });
        while forget_moved(fitted, table, &mut members) {}
        Self::of_members(fitted, table, members)
    }

    /// Matches all of the data with a fit to the part of it that was `kept`.
    pub fn of_kept(fitted: &Dataset, whole: &Dataset, kept: &Kept) -> Self {
        let members = each_plate(whole, |plate, member| {
            kept[plate][member].then_some(())?;
            match whole.graph().plates[plate].kind {
                PlateKind::Labelled => fitted.find(plate, &whole.label(plate, member)),
                _ => Some(member),
            }
        });
        let renumber = |(plate, mut own): (PlateId, Vec<Option<usize>>)| {
            if matches!(whole.graph().plates[plate].kind, PlateKind::Numbered { .. }) {
                let ranks = own.iter_mut().filter(|member| member.is_some()).zip(0..);
                ranks.for_each(|(member, rank)| {
                    *member = (rank < fitted.rows(&[plate])).then_some(rank)
                });
            }
            own
        };
        Self::of_members(fitted, whole, members.into_iter().enumerate().map(renumber).collect())
    }

    /// Matches the data with its own fit, but for the slots that are `forgotten`.
    pub fn with_itself(dataset: &Dataset, forgotten: impl Fn(usize) -> bool) -> Self {
        let sources = (0..dataset.width()).map(|slot| (!forgotten(slot)).then_some(slot as u32));
        Self::new(each_plate(dataset, |_, member| Some(member)), sources.collect())
    }

    fn new(members: Vec<Vec<Option<usize>>>, sources: Vec<Option<u32>>) -> Self {
        let is_new = members.iter().map(|own| own.iter().map(Option::is_none).collect()).collect();
        Self { members, sources, is_new, is_by_label: false }
    }

    fn of_members(fitted: &Dataset, table: &Dataset, members: Vec<Vec<Option<usize>>>) -> Self {
        let (mut matching, known) =
            (Self::new(members, vec![None; table.width()]), fitted.reported());
        for named in table.reported() {
            let Some(earlier) = known.iter().find(|earlier| earlier.name == named.name) else {
                continue;
            };
            let slots: FxHashMap<_, _> =
                earlier.elements.iter().map(|own| (own.row, own.slot as u32)).collect();
            for element in &named.elements {
                let variable = &table.graph().variables[element.variable];
                if matches!(variable.role, Role::Latent(_)) || table.graph().is_global(variable) {
                    let row = matching.fitted_row(fitted, table, named.shape, element.row);
                    matching.sources[element.slot] = row.and_then(|row| slots.get(&row).copied());
                }
            }
        }
        matching
    }

    /// The fit's row of `shape` that has the same members as the table's.
    pub fn fitted_row(
        &self,
        fitted: &Dataset,
        table: &Dataset,
        shape: &[PlateId],
        row: usize,
    ) -> Option<usize> {
        shape.iter().zip(table.positions(shape, row)).try_fold(0, |parent, (&plate, member)| {
            fitted.rows_under(plate, parent).nth((*self.members[plate].get(member)?)?)
        })
    }
}

/// A sum or a size that rows read must mean in the table what it meant in the fit.
fn check_sums(
    graph: &Graph,
    fitted: &Dataset,
    table: &Dataset,
    members: &[Vec<Option<usize>>],
) -> Result<(), Error> {
    for (plate, node) in
        reads_of_whole_plates(graph).filter(|&(plate, _)| !members[plate].is_empty())
    {
        let (name, nodes) = (graph.plates[plate].name, graph.subtree(node));
        let differs = |&node: &usize| match graph.nodes[node] {
            Node::Column(own, _) => {
                graph.columns[own].shape == [plate] && fitted.column(own) != table.column(own)
            }
            _ => false,
        };
        let is_of_data = !nodes.iter().any(|&node| matches!(graph.nodes[node], Node::Latent(..)));
        if !members[plate].iter().copied().eq((0..fitted.rows(&[plate])).map(Some))
            || (is_of_data && nodes.iter().any(differs))
        {
            return Err(Error::Mismatch(format!(
                "the model sums or counts along `{name}`, so a new table must have the same members and summed data as \
                 the fit; to centre a covariate, give its mean as data"
            )));
        }
    }
    Ok(())
}

/// A known name under another parent is another member. Returns whether there was any.
fn forget_moved(fitted: &Dataset, table: &Dataset, members: &mut [Vec<Option<usize>>]) -> bool {
    let mut any = false;
    for (column, spec) in table.graph().columns.iter().enumerate() {
        let (&[plate], ColumnKind::Factor(parent), Source::Given) =
            (spec.shape, spec.kind, spec.source)
        else {
            continue;
        };
        if members[plate].is_empty() || members[parent].is_empty() || table.is_observed(column) {
            continue;
        }
        let [before, now] = [fitted, table].map(|data| {
            data.select(&[plate], &[parent], &[Index::Factor(column, &[Index::Loop(0)])])
        });
        for member in 0..now.len() {
            let Some(known) = members[plate][member] else { continue };
            if members[parent][now[member] as usize] != Some(before[known] as usize) {
                (members[plate][member], any) = (None, true);
            }
        }
    }
    any
}

/// The plates that a distribution of rows sums along, or reads the size of.
pub(crate) fn plates_read_whole(graph: &Graph) -> impl Iterator<Item = PlateId> {
    reads_of_whole_plates(graph).map(|(plate, _)| plate)
}

fn reads_of_whole_plates(graph: &Graph) -> impl Iterator<Item = (PlateId, usize)> {
    let drawn = graph
        .variables
        .iter()
        .filter(|own| !graph.is_global(own) && !matches!(own.role, Role::Derived(_)));
    let nodes =
        drawn.flat_map(|own| own.formulas()).flat_map(|formula| graph.subtree(formula.node));
    nodes.filter_map(|node| match graph.nodes[node] {
        Node::Sum(plate, _) | Node::Size(plate, []) => Some((plate, node)),
        _ => None,
    })
}
