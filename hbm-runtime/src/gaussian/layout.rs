//! Arranges the block's variables into arrows: which plate is eliminated group by group, which go
//! in the dense border, and which are too large for it and stand alone.

use super::arrow::Arrow;
use super::expansion::Expansion;
use super::layer::Form;
use super::membership::Member;
use super::scale::Scale;
use crate::data::Dataset;
use crate::density::Operand;
use crate::graph::{PlateKind, Shape};
use crate::math::lanes::LANES;

/// More givens than this are left out of the approximation.
const MOST_GIVENS: usize = 24;
/// A longer fixed plate is a set of groups, not a vector within a group.
const LONGEST_VECTOR: usize = 32;

/// Where a slot's innovation or given is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Nowhere,
    /// Among the first arrow's links.
    Link(u32),
    Group {
        arrow: u16,
        dim: u16,
        group: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub arrows: Vec<Arrow>,
    /// The plates of each arrow's groups.
    pub shapes: Vec<Shape>,
    pub scales: Vec<Scale>,
    pub places: Vec<Place>,
    /// Whether the arrows have a place for every entry of the likelihood's curvature.
    pub complete: bool,
}

/// The members that share a plate, each with its length within one group.
struct Plate<'a> {
    shape: Shape,
    groups: usize,
    members: Vec<(&'a Member, usize)>,
}

impl Plate<'_> {
    fn dims(&self) -> usize {
        self.members.iter().map(|&(_, length)| length).sum()
    }

    fn size(&self) -> usize {
        self.groups * self.dims()
    }
}

/// The likelihood's operands that read the block, each with its number of rows.
pub(super) type Predictors<'a> = [(&'a Operand, usize)];

impl Layout {
    pub fn new(
        dataset: &Dataset,
        members: &[Member],
        predictors: &Predictors<'_>,
        (expansion, in_block): (&Expansion, &[bool]),
    ) -> Self {
        let (mut border, mut plates) = by_plate(dataset, members);
        let rows: usize = predictors.iter().map(|&(_, rows)| rows).sum();
        let mut layout = Self {
            places: vec![Place::Nowhere; in_block.len()],
            complete: true,
            ..Self::default()
        };
        let size =
            |border: &[&Member]| border.iter().map(|member| member.slots.len()).sum::<usize>();
        let mut main = None;
        while let Some(largest) = plates.pop() {
            let separable = layout.is_separable(&largest, predictors, expansion);
            if separable || !is_affordable(0, size(&border) + largest.size(), rows) {
                layout.complete = separable;
                main = Some(largest);
                break;
            }
            border.extend(largest.members.iter().map(|&(member, _)| member));
        }
        let main = main.unwrap_or(Plate { shape: &[], groups: 0, members: Vec::new() });
        let mut apart = Vec::new();
        for plate in plates {
            if is_affordable(main.size(), size(&border) + plate.size(), rows) {
                border.extend(plate.members.iter().map(|&(member, _)| member));
            } else {
                apart.push(plate);
            }
        }
        let mut givens = givens(predictors, expansion, in_block);
        layout.complete &= apart.is_empty() && givens.len() <= MOST_GIVENS;
        if givens.len() > MOST_GIVENS {
            givens.clear();
        }
        layout.add_arrow(&main, &border, &givens);
        apart.iter().for_each(|plate| layout.add_arrow(plate, &[], &[]));
        layout
    }

    /// Whether each row reads at most one of the plate's groups.
    fn is_separable(
        &self,
        plate: &Plate<'_>,
        predictors: &Predictors<'_>,
        expansion: &Expansion,
    ) -> bool {
        let mut group_of = vec![None; self.places.len()];
        for &(member, length) in &plate.members {
            for (row, slot) in member.slots.clone().enumerate() {
                group_of[slot] = Some((row / length) as u32);
            }
        }
        predictors.iter().all(|&(operand, rows)| {
            let ones = vec![1.0; operand.inputs.len()];
            (0..rows).all(|row| {
                let mut groups =
                    expansion.row(operand, row, &ones).filter_map(|(slot, _)| group_of[slot]);
                groups.next().is_none_or(|first| groups.all(|group| group == first))
            })
        })
    }

    fn add_arrow(&mut self, plate: &Plate<'_>, border: &[&Member], givens: &[usize]) {
        let border_slots: Vec<usize> =
            border.iter().flat_map(|member| member.slots.clone()).collect();
        for (link, &slot) in border_slots.iter().chain(givens).enumerate() {
            self.places[slot] = Place::Link(link as u32);
        }
        let links = border_slots.len() + givens.len() + 1;
        let (groups, group_slots) = self.add_groups(plate, links);
        let border = self.add_border(border, givens.len() + 1);
        self.shapes.push(plate.shape);
        self.arrows.push(Arrow {
            group_curvature: vec![[0.0; LANES]; groups.units * groups.dims() * groups.width()],
            link_curvature: vec![0.0; links * links],
            givens: givens.iter().map(|&slot| (slot, 0.0)).collect(),
            groups,
            border,
            group_slots,
            border_slots,
        });
    }

    fn add_groups(&mut self, plate: &Plate<'_>, links: usize) -> (Form, Vec<(u32, u32)>) {
        let (arrow, dims) = (self.arrows.len(), plate.dims());
        let shares_scale = plate.members.iter().all(|&(member, length)| {
            let rows = member.slots.len();
            member.sd.iter().all(|sd| sd.repeats_every(length, rows))
        });
        let (precision, centre, units) =
            (vec![1.0; dims], vec![0.0; dims], plate.groups.div_ceil(LANES));
        let mut form = Form { reach: Vec::new(), precision, centre, links, units, shares_scale };
        let mut slots = Vec::with_capacity(plate.size());
        for &(member, length) in &plate.members {
            let first = form.dims();
            form.reach.extend(reaches(member, first, length));
            for (row, slot) in member.slots.clone().enumerate() {
                let (group, dim) = (row / length, first + row % length);
                self.places[slot] =
                    Place::Group { arrow: arrow as u16, dim: dim as u16, group: group as u32 };
                slots.push((
                    ((group / LANES * dims + dim) * LANES + group % LANES) as u32,
                    slot as u32,
                ));
            }
            let lanes = if shares_scale { LANES } else { plate.groups };
            let cells = (0..lanes).flat_map(|group| (0..length).map(move |k| (group, k)));
            let rows = cells.map(|(group, k)| {
                let diagonal = (group / LANES * dims + first + k) * dims + first + k;
                (
                    if shares_scale { k } else { group * length + k },
                    diagonal * LANES + group % LANES,
                )
            });
            self.scales.extend(Scale::new(member, arrow, true, rows));
        }
        (form, slots)
    }

    fn add_border(&mut self, border: &[&Member], links: usize) -> Form {
        let dims: usize = border.iter().map(|member| member.slots.len()).sum();
        let mut form = Form {
            centre: vec![0.0; dims],
            links,
            units: 1,
            shares_scale: true,
            ..Form::default()
        };
        for member in border {
            let (first, rows) = (form.dims(), member.slots.len());
            form.reach.extend(reaches(member, first, rows));
            match &member.sd {
                None => form.precision.extend(vec![0.0; rows]),
                Some(sd) if member.has_known_prior() => {
                    form.precision.extend(sd.to_vec(rows, &[]).iter().map(|sd| 1.0 / (sd * sd)));
                }
                Some(_) => {
                    form.precision.extend(vec![1.0; rows]);
                    let rows = (0..rows).map(|row| (row, (first + row) * (dims + 1)));
                    self.scales.extend(Scale::new(member, self.arrows.len(), false, rows));
                }
            }
        }
        form
    }
}

impl Member {
    /// Whether its innovations' prior depends on no parameter.
    pub fn has_known_prior(&self) -> bool {
        self.correlation.is_none() && self.sd.as_ref().is_none_or(Operand::is_known)
    }
}

/// The members that always go in the border, and the plates of the others, smallest first.
fn by_plate<'a>(dataset: &Dataset, members: &'a [Member]) -> (Vec<&'a Member>, Vec<Plate<'a>>) {
    let graph = dataset.graph();
    let (mut border, mut plates) = (Vec::new(), Vec::<Plate<'_>>::new());
    for member in members {
        let whole = graph.variables[member.variable].shape;
        let (shape, length) =
            match whole.split_last().map(|(&last, outer)| (outer, &graph.plates[last].kind)) {
                Some((outer, &PlateKind::Fixed { size, .. }))
                    if size <= LONGEST_VECTOR || member.correlation.is_some() =>
                {
                    (outer, size)
                }
                _ => (whole, 1),
            };
        if shape.is_empty() || member.sd.is_none() {
            border.push(member);
        } else if let Some(plate) = plates.iter_mut().find(|plate| plate.shape == shape) {
            plate.members.push((member, length));
        } else {
            plates.push(Plate {
                shape,
                groups: dataset.rows(shape),
                members: vec![(member, length)],
            });
        }
    }
    plates.sort_by_key(Plate::size);
    (border, plates)
}

/// Whether a factorisation costs no more than some dozens of gradients, and its matrix is small.
fn is_affordable(grouped: usize, border: usize, rows: usize) -> bool {
    let operations = (grouped + 2 * border).saturating_mul(border).saturating_mul(border) / 2;
    operations <= 2_000_000 + 2_000 * rows && grouped * border <= 1_000_000 + 64 * rows
}

/// For `count` dimensions from `first`: where each one's column of Λ ends.
fn reaches(member: &Member, first: usize, count: usize) -> impl Iterator<Item = usize> + use<> {
    let size = member.correlation.map_or(1, |(_, size)| size);
    (0..count).map(move |k| first + (k / size + 1) * size)
}

fn givens(predictors: &Predictors<'_>, expansion: &Expansion, in_block: &[bool]) -> Vec<usize> {
    let mut read = vec![false; in_block.len()];
    for &(operand, rows) in predictors {
        for input in operand.inputs.iter().filter(|input| input.is_parameter()) {
            let rows = if input.is_uniform() { 1 } else { rows };
            (0..rows).filter_map(|row| input.slot(row)).for_each(|slot| read[slot] = true);
        }
    }
    let reached = (0..read.len()).filter(|&slot| read[slot]).flat_map(|slot| expansion.of(slot));
    let mut givens: Vec<usize> =
        reached.map(|(slot, _)| slot).filter(|&slot| !in_block[slot]).collect();
    givens.sort_unstable();
    givens.dedup();
    givens
}
