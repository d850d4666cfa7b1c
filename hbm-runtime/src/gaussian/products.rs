//! Sums the cross-products of the design's rows into the arrow.

use super::arrow::Arrow;
use super::expansion::Expansion;
use super::layout::{Group, Layout, Place};
use crate::math::lanes::LANES;

pub(super) struct Products<'a> {
    layout: &'a mut Layout,
    expansion: &'a Expansion,
    /// By slot, where the approximation is taken, from the centre.
    offsets: Vec<f64>,
    reads: Vec<(usize, f64)>,
    groups: Vec<Group>,
    /// The entries of one outer product, by link and by dimension of its group.
    links: Vec<(usize, f64)>,
    dims: Vec<(usize, f64)>,
}

impl<'a> Products<'a> {
    /// Clears the arrow's curvature.
    pub fn new(layout: &'a mut Layout, expansion: &'a Expansion, offsets: Vec<f64>) -> Self {
        layout.arrow.leaves.iter_mut().for_each(|leaf| leaf.curvature.fill([0.0; LANES]));
        layout.arrow.link_curvature.fill(0.0);
        let (reads, groups, links, dims) = Default::default();
        Self { layout, expansion, offsets, reads, groups, links, dims }
    }

    fn groups_of(&self, read: usize) -> impl Iterator<Item = Group> {
        self.expansion.of(read).filter_map(|(slot, _)| match self.layout.places[slot] {
            Place::Group { group, .. } => Some(group),
            _ => None,
        })
    }

    /// Adds a row, from its derivative by each slot that it reads.
    ///
    /// The arrow has no place for the product of two groups. A row that reads several is added as
    /// one outer product for each, of the reads that reach it, so the sum stays semidefinite.
    pub fn add_row(&mut self, reads: impl Iterator<Item = (usize, f64)>, curvature: f64) {
        self.reads.clear();
        self.reads.extend(reads);
        let mut groups = std::mem::take(&mut self.groups);
        groups.clear();
        for &(read, _) in &self.reads {
            self.groups_of(read)
                .for_each(|group| groups.extend((!groups.contains(&group)).then_some(group)));
        }
        let first = groups.iter().copied().min_by_key(|group| group.leaf);
        self.add_piece(first, curvature, |this, read| {
            groups.len() < 2
                || this.groups_of(read).next().is_none()
                || this.groups_of(read).any(|group| Some(group) == first)
        });
        for &other in groups.iter().filter(|&&group| Some(group) != first) {
            self.add_piece(Some(other), curvature, |this, read| {
                this.groups_of(read).any(|group| group == other)
            });
        }
        self.groups = groups;
    }

    #[inline]
    fn add_piece(
        &mut self,
        own: Option<Group>,
        curvature: f64,
        has: impl Fn(&Self, usize) -> bool,
    ) {
        self.links.clear();
        self.dims.clear();
        let mut fitted = 0.0;
        for &(read, slope) in &self.reads {
            if !has(self, read) {
                continue;
            }
            for (slot, by) in self.expansion.of(read) {
                match self.layout.places[slot] {
                    Place::Link(link) => self.links.push((link as usize, slope * by)),
                    Place::Group { group, dim } if Some(group) == own => {
                        self.dims.push((dim as usize, slope * by))
                    }
                    _ => continue,
                }
                fitted += slope * by * self.offsets[slot];
            }
        }
        let arrow = &mut self.layout.arrow;
        let count = arrow.links();
        self.links.push((count - 1, fitted));
        for &(link, slope) in &self.links {
            let row = &mut arrow.link_curvature[link * count..][..count];
            self.links.iter().for_each(|&(other, by)| row[other] += curvature * slope * by);
        }
        let Some(Group { leaf, member }) = own else { return };
        let (leaf, lane) = (&mut arrow.leaves[leaf as usize], member as usize % LANES);
        let dims = leaf.form.dims();
        for &(dim, slope) in &self.dims {
            let row = leaf.row(member as usize, dim);
            self.dims.iter().for_each(|&(other, by)| row[other][lane] += curvature * slope * by);
            self.links
                .iter()
                .for_each(|&(link, by)| row[dims + link][lane] += curvature * slope * by);
        }
    }

    /// Adds the log likelihood's derivative by a slot to the linear term.
    pub fn add_slope(&mut self, read: usize, slope: f64) {
        let count = self.layout.arrow.links();
        let Arrow { leaves, link_curvature, .. } = &mut self.layout.arrow;
        for (slot, by) in self.expansion.of(read) {
            match self.layout.places[slot] {
                Place::Nowhere => continue,
                Place::Link(link) => {
                    link_curvature[link as usize * count + count - 1] += slope * by;
                    link_curvature[(count - 1) * count + link as usize] += slope * by;
                }
                Place::Group { group: Group { leaf, member }, dim } => {
                    let row = leaves[leaf as usize].row(member as usize, dim as usize);
                    row[row.len() - 1][member as usize % LANES] += slope * by;
                }
            }
            link_curvature[count * count - 1] += 2.0 * slope * by * self.offsets[slot];
        }
    }
}
