//! Decides which of the block's plates are eliminated group by group, and which share the dense
//! border. The largest is a leaf, and the others join the border as far as that is affordable.

use std::collections::BTreeSet;

use super::expansion::Expansion;
use super::membership::Member;
use crate::data::Dataset;
use crate::density::Operand;
use crate::field::FieldPrior;
use crate::graph::{PlateKind, Shape};

/// More givens than this are left out of the approximation.
const MOST_GIVENS: usize = 24;
/// A longer fixed plate is a set of groups, not a vector within a group.
const LONGEST_VECTOR: usize = 32;

/// The members that share a plate, each with its length within one group.
pub(super) struct Plate<'a> {
    pub shape: Shape,
    pub groups: usize,
    pub members: Vec<(&'a Member, usize)>,
}

impl Plate<'_> {
    pub fn dims(&self) -> usize {
        self.members.iter().map(|&(_, length)| length).sum()
    }

    /// The sparse field that is its last member, if there is one.
    pub fn field(&self) -> Option<&FieldPrior> {
        self.members.last()?.0.sparse.as_ref()
    }

    fn size(&self) -> usize {
        self.groups * self.dims()
    }
}

/// How the likelihood reads the block.
pub(super) struct Design<'a> {
    /// The operands that read it, each with its number of rows.
    pub predictors: Vec<(&'a Operand, usize)>,
    pub expansion: Expansion,
    /// The slots outside it that its predictors are compared with, or tied to.
    pub cutpoints: BTreeSet<usize>,
    /// By slot.
    pub in_block: &'a [bool],
    pub linear: bool,
}

pub(super) struct Arrangement<'a> {
    pub leaves: Vec<Plate<'a>>,
    pub border: Vec<&'a Member>,
    pub givens: Vec<usize>,
    /// Whether it has a place for every entry of the likelihood's curvature.
    pub complete: bool,
}

impl<'a> Arrangement<'a> {
    pub fn new(dataset: &Dataset, members: &'a [Member], design: &Design<'_>) -> Self {
        let (border, mut plates) = by_plate(dataset, members);
        let mut givens = design.givens();
        // The rows that read a discrete value are not the block's.
        let discrete = &dataset.enumeration().variables;
        givens.retain(|slot| !discrete.iter().any(|&id| dataset.slots(id).contains(slot)));
        if givens.len() + design.cutpoints.len() <= MOST_GIVENS {
            givens = givens
                .into_iter()
                .chain(design.cutpoints.iter().copied())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
        }
        let mut this = Self { leaves: Vec::new(), border, givens, complete: true };
        while let Some(largest) = plates.pop() {
            this.complete = design.is_separable(&[&largest]);
            if this.complete || !this.can_share(&largest, design) {
                this.leaves.push(largest);
                break;
            }
            this.complete = true;
            this.share(largest);
        }
        for plate in plates {
            if this.can_share(&plate, design) { this.share(plate) } else { this.leaves.push(plate) }
        }
        if this.leaves.len() > 1 {
            this.complete = design.is_separable(&this.leaves.iter().collect::<Vec<_>>());
        }
        if this.givens.len() > MOST_GIVENS {
            (this.givens, this.complete) = (Vec::new(), false);
        }
        this
    }

    fn share(&mut self, plate: Plate<'a>) {
        self.border.extend(plate.members.iter().map(|&(member, _)| member));
    }

    /// Whether, with `plate` in the border, a factorisation is small and costs at most some dozens
    /// of gradients. A nonlinear block needs NUTS, which factorises for each gradient.
    fn can_share(&self, plate: &Plate<'_>, design: &Design<'_>) -> bool {
        let rows: usize = design.predictors.iter().map(|&(_, rows)| rows).sum();
        let grouped: usize = self.leaves.iter().map(Plate::size).sum();
        let border =
            plate.size() + self.border.iter().map(|member| member.slots.len()).sum::<usize>();
        let operations = (grouped + 2 * border).saturating_mul(border).saturating_mul(border) / 2;
        let budget = if design.linear { 2_000_000 + 2_000 * rows } else { 2_000 + 10 * rows };
        plate.field().is_none() && operations <= budget && grouped * border <= 1_000_000 + 64 * rows
    }
}

impl Design<'_> {
    /// Whether each row reads at most one group of all these plates.
    fn is_separable(&self, plates: &[&Plate<'_>]) -> bool {
        let mut group_of = vec![None; self.in_block.len()];
        for (k, plate) in plates.iter().enumerate() {
            for &(member, length) in &plate.members {
                for (row, slot) in member.slots.clone().enumerate() {
                    group_of[slot] = Some((k as u32, (row / length) as u32));
                }
            }
        }
        self.predictors.iter().all(|&(operand, rows)| {
            (0..rows).all(|row| {
                let (mut first, mut same) = (None, true);
                for read in operand.inputs.iter().filter_map(|input| input.slot(row)) {
                    for group in self.expansion.of(read).filter_map(|(slot, _)| group_of[slot]) {
                        same &= *first.get_or_insert(group) == group;
                    }
                }
                same
            })
        })
    }

    /// The slots outside the block that the predictors depend on.
    fn givens(&self) -> Vec<usize> {
        let mut read = vec![false; self.in_block.len()];
        for &(operand, rows) in &self.predictors {
            for input in operand.inputs.iter().filter(|input| input.is_parameter()) {
                let rows = if input.is_uniform() { 1 } else { rows };
                (0..rows).filter_map(|row| input.slot(row)).for_each(|slot| read[slot] = true);
            }
        }
        let reached =
            (0..read.len()).filter(|&slot| read[slot]).flat_map(|slot| self.expansion.of(slot));
        let mut givens: Vec<usize> =
            reached.map(|(slot, _)| slot).filter(|&slot| !self.in_block[slot]).collect();
        givens.sort_unstable();
        givens.dedup();
        givens
    }
}

/// The members that always go in the border, and the plates of the others: smallest first, and sparse last.
fn by_plate<'a>(dataset: &Dataset, members: &'a [Member]) -> (Vec<&'a Member>, Vec<Plate<'a>>) {
    let graph = dataset.graph();
    let (mut border, mut plates) = (Vec::new(), Vec::<Plate<'_>>::new());
    // Sparse fields go first, so that each takes in the plain effects on its plate.
    let (sparse, others): (Vec<_>, Vec<_>) =
        members.iter().partition(|member| member.sparse.is_some());
    for member in sparse {
        let shape = graph.variables[member.variable].shape;
        plates.push(Plate { shape, groups: dataset.rows(shape), members: vec![(member, 1)] });
    }
    for member in others {
        let whole = graph.variables[member.variable].shape;
        let is_plain = member.coupling.is_identity() && member.sd.is_some();
        if let Some(plate) = plates
            .iter_mut()
            .find(|plate| is_plain && plate.field().is_some() && plate.shape == whole)
        {
            plate.members.insert(0, (member, 1));
            continue;
        }
        let (shape, length) =
            match whole.split_last().map(|(&last, outer)| (outer, &graph.plates[last].kind)) {
                Some((outer, _)) if member.coupling.size > 1 => (outer, member.coupling.size),
                Some((outer, &PlateKind::Fixed { size, .. })) if size <= LONGEST_VECTOR => {
                    (outer, size)
                }
                _ => (whole, 1),
            };
        if shape.is_empty() || member.sd.is_none() {
            border.push(member);
        } else if let Some(plate) =
            plates.iter_mut().find(|plate| plate.shape == shape && plate.field().is_none())
        {
            plate.members.push((member, length));
        } else {
            plates.push(Plate {
                shape,
                groups: dataset.rows(shape),
                members: vec![(member, length)],
            });
        }
    }
    plates.sort_by_key(|plate| (plate.field().is_some(), plate.size()));
    (border, plates)
}
