//! Which parameters and observations are each group's own.

use crate::Error;
use crate::data::{Dataset, fields};
use crate::density::{Likelihood, Operand};
use crate::graph::{Column, ColumnKind, Index, Law, PlateId, PlateKind, Role};
use crate::predict::Groups;

/// Gives each member of `plate` its own parameters, those that descend from them, and their rows.
pub(super) fn owned_by(
    dataset: &Dataset,
    likelihood: &Likelihood,
    plate: PlateId,
) -> Result<Groups, Error> {
    let (graph, name) = (dataset.graph(), dataset.graph().plates[plate].name);
    let tied = |what: &str| {
        Error::Mismatch(format!(
            "members of `{name}` cannot be left out one at a time, as `{what}` ties several together"
        ))
    };
    if matches!(graph.plates[plate].kind, PlateKind::Ragged { .. } | PlateKind::Subset { .. }) {
        return Err(Error::Mismatch(format!(
            "`{name}` has members only within other groups; use `loo`, or a keyed plate"
        )));
    }
    let owners = owners_by_plate(dataset, plate);
    let own_member = |shape, row| {
        let (shape, row) = dataset.unsplit(shape, row);
        let depth = shape.iter().position(|&own| !owners[own].is_empty())?;
        Some(owners[shape[depth]][dataset.positions(shape, row)[depth]])
    };
    let claim = |owner: &mut Option<usize>, member: Option<usize>| {
        member.is_none_or(|member| *owner.get_or_insert(member) == member)
    };
    let mut of_slots = vec![None; dataset.width()];
    for (id, variable) in graph
        .variables
        .iter()
        .enumerate()
        .filter(|(_, own)| matches!(own.role, Role::Latent(_) | Role::Factor(_)))
    {
        let (operands, rows) = (
            variable
                .formulas()
                .into_iter()
                .map(|own| Operand::bind(dataset, variable.shape, own))
                .collect::<Vec<_>>(),
            dataset.rows(variable.shape),
        );
        let mut owners: Vec<_> = (0..rows).map(|row| own_member(variable.shape, row)).collect();
        for input in operands.iter().flat_map(|operand| &operand.inputs) {
            if !(0..rows)
                .all(|row| claim(&mut owners[row], input.slot(row).and_then(|slot| of_slots[slot])))
            {
                return Err(tied(variable.name));
            }
        }
        let is_joint = matches!(variable.role, Role::Latent(Law::Field { .. } | Law::Lkj { .. }))
            || dataset.vector_length(id) > 1;
        let differs = |row: usize| {
            is_joint
                && dataset.positions(variable.shape, row).last() != Some(&0)
                && owners[row] != owners[row - 1]
        };
        if (1..rows).any(differs)
            || (matches!(variable.role, Role::Factor(_)) && owners.iter().any(Option::is_some))
        {
            return Err(tied(variable.name));
        }
        dataset.slots(id).zip(owners).for_each(|(slot, owner)| of_slots[slot] = owner);
    }
    let row_member = |row| {
        let (variable, rows) = likelihood.rows(row);
        own_member(graph.variables[variable].shape, rows.start)
    };
    let (mut of_rows, mut shared): (Vec<_>, _) =
        ((0..likelihood.len()).map(row_member).collect(), None);
    likelihood.visit_reads(|row, slot| {
        shared = shared.or((!claim(&mut of_rows[row], of_slots[slot])).then_some(row))
    });
    match shared {
        Some(row) => Err(tied(&likelihood.name(dataset, row))),
        None if of_rows.iter().all(Option::is_none) => {
            Err(Error::Mismatch(format!("no observation belongs to one member of `{name}`")))
        }
        None => Ok(Groups { count: dataset.rows(&[plate]), of_slots, of_rows }),
    }
}

/// For each plate, the member of `root` that each of its members is in, if one chain of factors says.
fn owners_by_plate(dataset: &Dataset, root: PlateId) -> Vec<Vec<usize>> {
    let graph = dataset.graph();
    let mut owners = vec![Vec::new(); graph.plates.len()];
    owners[root] = (0..dataset.rows(&[root])).collect();
    for plate in (0..graph.plates.len().pow(2))
        .map(|step| step % graph.plates.len())
        .filter(|&plate| plate != root)
    {
        let mut parents = fields(graph).filter_map(|column| match graph.columns[column] {
            Column { shape, kind: ColumnKind::Factor(parent), .. }
                if shape == [plate]
                    && !owners[parent].is_empty()
                    && !dataset.is_observed(column) =>
            {
                Some((column, parent))
            }
            _ => None,
        });
        if let (Some((column, parent)), None, true) =
            (parents.next(), parents.next(), owners[plate].is_empty())
        {
            let members =
                dataset.select(&[plate], &[parent], &[Index::Factor(column, &[Index::Loop(0)])]);
            owners[plate] =
                members.into_iter().map(|member| owners[parent][member as usize]).collect();
        }
    }
    owners
}
