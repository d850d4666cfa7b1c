//! Splits η into batches whose groups are independent given the rest, so that each can be moved on
//! its own. This is for a density that has no Gaussian block and nothing integrated out.

use std::iter::repeat_n;
use std::slice::from_ref;

use super::{Density, Gather, Hyper, RowGroups, Term, Transform, Workspace};
use crate::Domain;
use crate::data::Dataset;
use crate::distributions::Form;
use crate::graph::VariableId;
use crate::math::Column;

/// A fitted Normal is seldom accepted in more dimensions than this.
const MOST_DIMS: usize = 32;

#[derive(Debug)]
pub(crate) struct Separation {
    /// The variables of each plate.
    pub plates: Vec<Stage>,
    /// The variables that priors read, as one group. No observation reads them.
    pub hyper: Option<Stage>,
    /// The rest, as one group. Its move may shift every coordinate.
    pub shared: Option<Stage>,
    /// What each of `hyper`'s coordinates is to the groups.
    pub meanings: Vec<Meaning>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Location,
    /// About the logarithm of a scale.
    LogScale,
    /// A user's prior on this many groups reads it, perhaps as a scale in any units.
    Unknown {
        groups: usize,
    },
}

/// Groups that are moved together.
#[derive(Debug)]
pub(crate) struct Stage {
    pub variables: Vec<VariableId>,
    /// Whether its move takes every other coordinate along.
    pub is_followed: bool,
    pub dims: usize,
    /// `dims` for each group.
    pub coordinates: Vec<usize>,
    /// The group that may move each coordinate of η.
    pub owners: RowGroups,
    /// The terms that a move changes, each with its rows' groups.
    pub terms: Vec<(usize, RowGroups)>,
    /// The variables that it may change.
    placed: Vec<Hyper>,
}

/// A point of η, and what its log density is the sum of.
pub(crate) struct Addends {
    pub point: Vec<f64>,
    /// Each coordinate's log Jacobian.
    pub stretches: Vec<f64>,
    /// For each term, the part of each row's that varies.
    pub rows: Vec<Column>,
}

impl Separation {
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.plates.iter().chain(&self.hyper).chain(&self.shared)
    }
}

impl Stage {
    pub fn groups(&self) -> usize {
        self.owners.count
    }

    /// The rows that a move evaluates.
    pub fn rows(&self) -> usize {
        self.terms.iter().map(|(_, own)| own.of_rows.slots.len()).sum()
    }

    /// Sets its variables from the point of `addends`.
    pub fn place(&self, addends: &mut Addends, workspace: &mut Workspace) {
        for Hyper { transform, coordinates, .. } in &self.placed {
            if let Transform::Interval(map) = transform {
                let stretches = &mut addends.stretches[coordinates.clone()];
                let free = &addends.point[coordinates.clone()];
                map.constrain_each(free, workspace, |row, stretch| stretches[row] = stretch);
            }
        }
    }

    /// The same, and then writes the rows that read them.
    pub fn evaluate(&self, density: &Density, addends: &mut Addends, workspace: &mut Workspace) {
        self.place(addends, workspace);
        for &(term, _) in &self.terms {
            density.terms[term].evaluate_rows_in(workspace, &mut addends.rows[term]);
        }
    }
}

fn is_prior(term: &Term) -> bool {
    term.operands.last().and_then(|value| value.bare()).is_some_and(|value| value.is_parameter())
}

/// `readers` are the priors that read `own`, each with the position of that argument.
fn meaning(own: &Hyper, readers: &[(&Term, usize)]) -> Meaning {
    let is_restricted = |&(term, k): &(&Term, usize)| term.family.domains[k] != Domain::Real;
    if own.transform.is_bounded() || readers.iter().any(is_restricted) {
        return Meaning::LogScale;
    }
    let is_location = |name: &str| name.contains("mean") || name.contains("location");
    let unknown = readers.iter().filter(|(term, k)| !is_location(term.family.arguments[*k]));
    let fewest = unknown.map(|(term, _)| term.rows).min();
    fewest.map_or(Meaning::Location, |groups| Meaning::Unknown { groups })
}

impl Density {
    pub fn addends(&self) -> Addends {
        let rows = self.terms.iter().map(|term| Column::zeros(term.weights.len())).collect();
        let point = vec![0.0; self.hyper_dimension()];
        Addends { stretches: point.clone(), point, rows }
    }

    /// None unless it has groups, and little else. Moves that take one group at a time would miss the
    /// neck of a funnel or of a spike without a sign, so no prior may read a group or be a mixture.
    ///
    /// The variables of a plate with fewer than `fewest_groups` are shared.
    pub fn separate(&self, dataset: &Dataset, fewest_groups: usize) -> Option<Separation> {
        let has_fixed_ends =
            |own: &Hyper| matches!(&own.transform, Transform::Interval(map) if map.is_fixed());
        let (priors, observed): (Vec<&Term>, Vec<&Term>) =
            self.terms.iter().partition(|term| is_prior(term));
        let is_plain = self.block.dimension() == 0
            && self.conjugates.is_empty()
            && self.vectors.is_empty()
            && self.discrete.is_none()
            && self.hyper.iter().all(has_fixed_ends)
            && !priors.iter().any(|term| matches!(term.family.form(), Form::Mixture(..)));
        is_plain.then_some(())?;

        let (mut plates, mut hyper, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        let mut meanings = Vec::new();
        for own in &self.hyper {
            let marked = self.marked(from_ref(own));
            let arguments = priors
                .iter()
                .flat_map(|&term| (0..term.family.domains.len()).map(move |k| (term, k)));
            let readers: Vec<_> =
                arguments.filter(|(term, k)| term.operands[*k].reads(&marked)).collect();
            if readers.is_empty() {
                if !self.join_plate(dataset, (own, fewest_groups), &mut plates) {
                    shared.push(own.clone());
                }
                continue;
            }
            let mut operands = observed.iter().flat_map(|term| &term.operands);
            (!operands.any(|operand| operand.reads(&marked))).then_some(())?;
            meanings.extend(repeat_n(meaning(own, &readers), own.coordinates.len()));
            hyper.push(own.clone());
        }
        (!plates.is_empty()).then_some(())?;
        let hyper = if hyper.is_empty() { None } else { Some(self.stage(&hyper, 1)?) };
        let shared = if shared.is_empty() { None } else { Some(self.followed(&shared)?) };
        Some(Separation { plates, hyper, shared, meanings })
    }

    /// Adds `own` to the groups of its plate, in the finest split that leaves each row in one group.
    fn join_plate(
        &self,
        dataset: &Dataset,
        (own, fewest_groups): (&Hyper, usize),
        plates: &mut Vec<Stage>,
    ) -> bool {
        let shape_of = |id: VariableId| dataset.graph().variables[id].shape;
        let shape = shape_of(own.variable);
        for plate in (1..=shape.len()).rev().map(|depth| &shape[..depth]) {
            let groups = dataset.rows(plate);
            // An ordered vector stays whole.
            let least = groups * dataset.vector_length(own.variable);
            if groups < fewest_groups || !own.slots.len().is_multiple_of(least) {
                continue;
            }
            let is_alike = |other: &&mut Stage| {
                other.groups() == groups && shape_of(other.variables[0]).starts_with(plate)
            };
            for other in plates.iter_mut().filter(is_alike) {
                if let Some(joined) = self.stage(&[&other.placed, from_ref(own)].concat(), groups) {
                    *other = joined;
                    return true;
                }
            }
            if let Some(alone) = self.stage(from_ref(own), groups) {
                plates.push(alone);
                return true;
            }
        }
        false
    }

    /// `variables`, each cut into `groups` equal runs. None if a row reads two groups.
    fn stage(&self, variables: &[Hyper], groups: usize) -> Option<Stage> {
        let dims: usize = variables.iter().map(|own| own.slots.len() / groups).sum();
        (dims <= MOST_DIMS).then(|| self.stage_of_any_size(variables, groups))?
    }

    fn stage_of_any_size(&self, variables: &[Hyper], count: usize) -> Option<Stage> {
        let (mut of_slots, mut coordinates) = (vec![None::<u32>; self.slots], Vec::new());
        let mut owners = vec![count as u32; self.hyper_dimension()];
        for (group, own) in
            (0..count).flat_map(|group| variables.iter().map(move |own| (group, own)))
        {
            let run = own.slots.len() / count;
            for at in group * run..(group + 1) * run {
                of_slots[own.slots.start + at] = Some(group as u32);
                owners[own.coordinates.start + at] = group as u32;
                coordinates.push(own.coordinates.start + at);
            }
        }
        let marked = self.marked(variables);
        let terms = (self.terms.iter().enumerate())
            .filter(|(_, term)| term.operands.iter().any(|operand| operand.reads(&marked)))
            .map(|(at, term)| {
                Some((at, RowGroups::new(from_ref(term), count, |slot| of_slots[slot])?))
            });
        Some(Stage {
            variables: variables.iter().map(|own| own.variable).collect(),
            is_followed: false,
            dims: coordinates.len() / count,
            coordinates,
            owners: RowGroups { count, of_rows: Gather::new(owners) },
            terms: terms.collect::<Option<_>>()?,
            placed: variables.to_vec(),
        })
    }

    /// `variables` as one group, whose move may take all the others along.
    fn followed(&self, variables: &[Hyper]) -> Option<Stage> {
        let Stage { variables, dims, coordinates, .. } = self.stage(variables, 1)?;
        let whole = self.stage_of_any_size(&self.hyper, 1)?;
        Some(Stage { variables, is_followed: true, dims, coordinates, ..whole })
    }

    /// By slot, whether it is one of `variables`.
    fn marked(&self, variables: &[Hyper]) -> Vec<bool> {
        let mut marked = vec![false; self.slots];
        variables.iter().for_each(|own| marked[own.slots.clone()].fill(true));
        marked
    }
}
