//! Gives each item its position, in pixels.

use std::collections::HashMap;
use std::ops::Range;

use super::layers::{Layers, What};

/// Half of a row's height.
pub const RADIUS: f64 = 21.0;
/// Between a frame and its contents, but for the bottom, which holds its caption.
const PADDING: f64 = 11.0;
const CAPTION: f64 = 22.0;
/// Between neighbours in a row.
const SPACING: f64 = 16.0;
/// Between rows. It grows with the width that an arrow must cover.
const GAPS: [f64; 2] = [28.0, 72.0];
const SWEEPS: usize = 10;

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub left: f64,
    /// For a frame, that of its caption until it is placed.
    pub width: f64,
    /// From the left to where arrows meet it.
    pub anchor: f64,
    /// How far a frame reaches above its first row, and below its last.
    pub margins: [f64; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub centre: f64,
    /// The room that the captions of frames take below it.
    pub captions: f64,
}

impl Extent {
    pub fn centre(&self) -> f64 {
        self.left + self.anchor
    }
}

impl Layers {
    /// Takes the size of each item, and gives the rows.
    pub fn place(&self, extents: &mut [Extent]) -> Vec<Row> {
        for frame in (0..self.items.len()).rev().filter(|&own| self.items[own].what == What::Frame)
        {
            self.arrange(frame, extents);
            self.enclose(frame, extents);
        }
        let count = self.items[0].last_row + 1;
        let (mut margins, mut gaps) = (vec![[0.0_f64; 2]; count], vec![GAPS[0]; count]);
        for (item, extent) in self.items.iter().zip(&*extents).skip(1) {
            for (side, row) in [item.first_row, item.last_row].into_iter().enumerate() {
                margins[row][side] = margins[row][side].max(extent.margins[side]);
            }
        }
        for &[upper, lower] in &self.segments {
            let (gap, run) = (
                &mut gaps[self.items[upper].last_row],
                extents[upper].centre() - extents[lower].centre(),
            );
            *gap = gap.max(run.abs() / 4.0).min(GAPS[1]);
        }
        let mut top = PADDING;
        let row = |([above, below], gap): ([f64; 2], f64)| {
            let centre = top + above + RADIUS;
            top = centre + RADIUS + below + gap;
            Row { centre, captions: below }
        };
        margins.into_iter().zip(gaps).map(row).collect()
    }

    /// Draws a frame's children towards those that they are joined to.
    fn arrange(&self, frame: usize, extents: &mut [Extent]) {
        let children = &self.items[frame].children;
        let within = |end: usize| {
            let child = self.lineage(end).find(|&own| self.items[own].around == frame)?;
            Some((children.iter().position(|&own| own == child)?, extents[end].centre()))
        };
        let links = self
            .segments
            .iter()
            .filter_map(|&[upper, lower]| Some([within(upper)?, within(lower)?]));
        let links: Vec<_> = links.filter(|[upper, lower]| upper.0 != lower.0).collect();
        let boxes: Vec<_> = (children.iter())
            .map(|&own| {
                (
                    self.items[own].first_row..self.items[own].last_row + 1,
                    extents[own].width + SPACING,
                )
            })
            .collect();
        let mut joined = vec![Vec::new(); children.len()];
        for [(a, from), (b, to)] in links {
            joined[a].push((b, to - from));
            joined[b].push((a, from - to));
        }
        let lefts = settled(&joined, &boxes);
        let start = lefts.iter().copied().fold(f64::INFINITY, f64::min) - PADDING;
        children
            .iter()
            .zip(lefts)
            .for_each(|(&child, left)| self.shift(child, left - start, extents));
    }

    fn shift(&self, item: usize, distance: f64, extents: &mut [Extent]) {
        extents[item].left += distance;
        self.items[item].children.iter().for_each(|&child| self.shift(child, distance, extents));
    }

    /// Sizes a frame, with room for its caption to the right of any arrow that leaves its bottom.
    fn enclose(&self, frame: usize, extents: &mut [Extent]) {
        let own = &self.items[frame];
        let leaves = |&&[upper, _]: &&[usize; 2]| {
            self.items[upper].last_row == own.last_row
                && self.lineage(upper).any(|around| around == frame)
        };
        let exits = self.segments.iter().filter(leaves).map(|&[upper, _]| extents[upper].centre());
        let caption = exits.fold(0.0, f64::max) + extents[frame].width + 1.5 * PADDING;
        let (mut contents, mut margins) = (0.0_f64, [0.0_f64; 2]);
        for &child in &own.children {
            let (item, extent) = (&self.items[child], extents[child]);
            contents = contents.max(extent.left + extent.width + PADDING);
            let shares = [item.first_row == own.first_row, item.last_row == own.last_row];
            (0..2)
                .filter(|&side| shares[side])
                .for_each(|side| margins[side] = margins[side].max(extent.margins[side]));
        }
        let (width, margins) =
            (contents.max(caption), [margins[0] + PADDING, margins[1] + CAPTION]);
        if !self.segments.iter().any(|own| leaves(&own)) {
            own.children
                .iter()
                .for_each(|&child| self.shift(child, (width - contents) / 2.0, extents));
        }
        extents[frame] = Extent { left: 0.0, width, anchor: 0.0, margins };
    }
}

/// The rows that something is in, and its width.
type Footprint = (Range<usize>, f64);

/// Where boxes come to rest, if each wants to be at an offset from each that it is joined to.
fn settled(joined: &[Vec<(usize, f64)>], boxes: &[Footprint]) -> Vec<f64> {
    let wanted = |at: usize, lefts: &[f64]| match joined[at].len() {
        0 => lefts[at],
        count => {
            joined[at].iter().map(|&(other, offset)| lefts[other] + offset).sum::<f64>()
                / count as f64
        }
    };
    // Boxes first move together, as they may have to push each other.
    let mut lefts = separated(&Vec::from_iter(boxes.iter().map(|(_, width)| -width / 2.0)), boxes);
    for _ in 0..SWEEPS {
        lefts = separated(
            &Vec::from_iter((0..lefts.len()).map(|at| lefts[at].midpoint(wanted(at, &lefts)))),
            boxes,
        );
    }
    // Then each moves within the room that its neighbours leave.
    let (mut last_in_row, mut neighbours) = (HashMap::new(), vec![Vec::new(); boxes.len()]);
    for (at, (rows, _)) in boxes.iter().enumerate() {
        for before in rows.clone().filter_map(|row| last_in_row.insert(row, at)) {
            neighbours[at].push(before);
            neighbours[before].push(at);
        }
    }
    for at in (0..SWEEPS).flat_map(|_| 0..boxes.len()) {
        lefts[at] =
            neighbours[at].iter().fold(wanted(at, &lefts), |left, &other| match other < at {
                true => left.max(lefts[other] + boxes[other].1),
                false => left.min(lefts[other] - boxes[at].1),
            });
    }
    lefts
}

/// Positions near `wanted` that keep the boxes in order, and apart in each of their rows: midway
/// between pushing them all to the right and pushing them all to the left.
pub fn separated(wanted: &[f64], boxes: &[Footprint]) -> Vec<f64> {
    let rows = boxes.iter().map(|(rows, _)| rows.end).max().unwrap_or(0);
    let mut positions = vec![0.0; wanted.len()];
    let (mut floors, mut ceilings) = (vec![f64::NEG_INFINITY; rows], vec![f64::INFINITY; rows]);
    for (at, (rows, width)) in boxes.iter().enumerate() {
        let pushed = floors[rows.clone()].iter().copied().fold(wanted[at], f64::max);
        floors[rows.clone()].fill(pushed + width);
        positions[at] = pushed;
    }
    for (at, (rows, width)) in boxes.iter().enumerate().rev() {
        let pushed =
            ceilings[rows.clone()].iter().map(|own| own - width).fold(wanted[at], f64::min);
        ceilings[rows.clone()].fill(pushed);
        positions[at] = positions[at].midpoint(pushed);
    }
    positions
}
