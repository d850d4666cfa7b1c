//! Orders each frame's contents from left to right, so that few arrows cross.

use super::layers::{Layers, What};

/// The most pairs of lines that the search compares, so that a large model builds no slower.
const BUDGET: usize = 200_000;
/// Two arrows crossing, against an arrow crossing one side of a frame.
const CROSSING: usize = 3;

/// A side of an item: twice its number, plus one for its right side.
type Side = usize;

/// What runs between two neighbouring rows.
#[derive(Clone, Default)]
struct Gap {
    arrows: Vec<[Side; 2]>,
    walls: Vec<Side>,
}

impl Layers {
    /// Moves each item in turn to its best place among its siblings, until none gains.
    pub fn untangle(&mut self) {
        let gaps = self.gaps();
        let work: usize = gaps
            .iter()
            .map(|gap| gap.arrows.len() * (gap.arrows.len() / 2 + gap.walls.len()))
            .sum();
        let mut trials = BUDGET / (work + 4 * self.items.len());
        let mut best = if trials > 0 { self.cost(&gaps) } else { 0 };
        let mut has_gained = true;
        while std::mem::take(&mut has_gained) {
            for item in 1..self.items.len() {
                let around = self.items[item].around;
                for place in 0..self.items[around].children.len() {
                    if best == 0 || trials == 0 {
                        return;
                    }
                    trials -= 1;
                    let siblings = &mut self.items[around].children;
                    let before = siblings.clone();
                    siblings.retain(|&own| own != item);
                    siblings.insert(place, item);
                    match self.cost(&gaps) {
                        cost if cost < best => (best, has_gained) = (cost, true),
                        _ => self.items[around].children = before,
                    }
                }
            }
        }
    }

    fn gaps(&self) -> Vec<Gap> {
        let mut gaps = vec![Gap::default(); self.items[0].last_row];
        for &[upper, lower] in &self.segments {
            gaps[self.items[upper].last_row].arrows.push([2 * upper, 2 * lower]);
        }
        for (id, frame) in
            self.items.iter().enumerate().skip(1).filter(|(_, own)| own.what == What::Frame)
        {
            gaps[frame.first_row..frame.last_row]
                .iter_mut()
                .for_each(|gap| gap.walls.extend([2 * id, 2 * id + 1]));
        }
        gaps
    }

    fn cost(&self, gaps: &[Gap]) -> usize {
        let mut places = vec![0; 2 * self.items.len()];
        self.number(0, &mut 0, &mut places);
        let cross = |[a, b]: [Side; 2], [c, d]: [Side; 2]| {
            (places[a] - places[c]) * (places[b] - places[d]) < 0
        };
        let mut cost = 0;
        for Gap { arrows, walls } in gaps {
            for (at, &arrow) in arrows.iter().enumerate() {
                cost +=
                    CROSSING * arrows[..at].iter().filter(|&&other| cross(arrow, other)).count();
                cost += walls.iter().filter(|&&wall| cross(arrow, [wall; 2])).count();
            }
        }
        cost
    }

    /// Numbers every side, from left to right.
    fn number(&self, item: usize, next: &mut i64, places: &mut [i64]) {
        (places[2 * item], *next) = (*next, *next + 1);
        self.items[item].children.iter().for_each(|&child| self.number(child, next, places));
        (places[2 * item + 1], *next) = (*next, *next + 1);
    }
}
