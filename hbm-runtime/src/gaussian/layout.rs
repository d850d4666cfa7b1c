//! Lays an arrangement out in memory: the arrow, each slot's place in it, and how Λ is filled.

use super::arrangement::{Arrangement, Plate};
use super::arrow::Arrow;
use super::layer::Form;
use super::leaf::{Leaf, Stride};
use super::membership::Member;
use super::scale::Scale;
use super::web::Web;
use crate::math::Column;
use crate::math::lanes::LANES;

/// Where a slot's innovation or given is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Nowhere,
    Link(u32),
    Group { group: Group, dim: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Group {
    pub leaf: u32,
    pub member: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub arrow: Arrow,
    pub scales: Vec<Scale>,
    /// By slot.
    pub places: Vec<Place>,
}

impl Layout {
    pub fn new(Arrangement { leaves, border, givens, .. }: &Arrangement<'_>, slots: usize) -> Self {
        let mut layout = Self { places: vec![Place::Nowhere; slots], ..Self::default() };
        let border_slots: Vec<usize> =
            border.iter().flat_map(|member| member.slots.clone()).collect();
        for (link, &slot) in border_slots.iter().chain(givens).enumerate() {
            layout.places[slot] = Place::Link(link as u32);
        }
        let links = border_slots.len() + givens.len() + 1;
        layout.arrow = Arrow {
            leaves: leaves
                .iter()
                .enumerate()
                .map(|(k, plate)| layout.add_leaf(k, plate, links))
                .collect(),
            border: layout.add_border(border, givens.len() + 1),
            border_slots,
            givens: givens.iter().map(|&slot| (slot, 0.0)).collect(),
            link_curvature: vec![0.0; links * links],
        };
        // Until the likelihood is surveyed, nothing else gives a flat variable a scale.
        let Arrow { border, link_curvature, .. } = &mut layout.arrow;
        for k in (0..border.dims()).filter(|&k| border.precision[k] == 0.0) {
            link_curvature[k * (links + 1)] = 1.0;
        }
        layout
    }

    fn add_leaf(&mut self, leaf: usize, plate: &Plate<'_>, links: usize) -> Leaf {
        let (dims, units) = (plate.dims(), plate.groups.div_ceil(LANES));
        let web = plate.field().map(|field| Web::new(field, dims));
        let shares_scale = web.is_none()
            && plate.members.iter().all(|&(member, length)| {
                let rows = member.slots.len();
                member.coupling.repeats(rows)
                    && member.sd.iter().all(|sd| sd.repeats_every(length, rows))
            });
        let (precision, centre) = (vec![1.0; dims], vec![0.0; dims]);
        let mut form = Form { reach: Vec::new(), precision, centre, links, units, shares_scale };
        let mut slots = Vec::new();
        for &(member, length) in &plate.members {
            let first = form.dims();
            form.reach.extend(reaches(member, first, length));
            slots.extend(
                (0..length).map(|k| Stride { first: member.slots.start + k, step: length }),
            );
            for (row, slot) in member.slots.clone().enumerate() {
                let group = Group { leaf: leaf as u32, member: (row / length) as u32 };
                self.places[slot] = Place::Group { group, dim: (first + row % length) as u32 };
            }
            let lanes = if shares_scale { LANES } else { plate.groups };
            let cells = (0..lanes).flat_map(|group| (0..length).map(move |k| (group, k)));
            let rows = cells.map(|(group, k)| {
                let row = if shares_scale { k } else { group * length + k };
                let diagonal = (group / LANES * dims + first + k) * dims + first + k;
                (row, diagonal * LANES + group % LANES)
            });
            self.scales.extend(Scale::new(member, Some(leaf), rows));
        }
        let curvature = Column::zeros(units * dims * form.width());
        Leaf { shape: plate.shape, groups: plate.groups, form, slots, curvature, web }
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
                Some(sd) if member.has_known_prior => {
                    form.precision.extend(sd.to_vec(rows, &[]).iter().map(|sd| 1.0 / (sd * sd)));
                }
                Some(_) => {
                    form.precision.extend(vec![1.0; rows]);
                    let rows = (0..rows).map(|row| (row, (first + row) * (dims + 1)));
                    self.scales.extend(Scale::new(member, None, rows));
                }
            }
        }
        form
    }
}

/// For `count` dimensions from `first`: where each one's column of Λ ends.
fn reaches(member: &Member, first: usize, count: usize) -> impl Iterator<Item = usize> + use<> {
    let size = member.coupling.size;
    (0..count).map(move |k| first + (k / size + 1) * size)
}
