//! Puts each node in a row, so that arrows point down, and gives an arrow a bend in each row it passes.

use std::collections::HashMap;

use super::{Diagram, Kind};

/// A tree of what takes room in a row. Its first items are the diagram's frames.
pub struct Layers {
    pub items: Vec<Item>,
    /// The stretches of arrows between neighbouring rows, each once.
    pub segments: Vec<[usize; 2]>,
}

pub struct Item {
    pub what: What,
    pub around: usize,
    /// From left to right.
    pub children: Vec<usize>,
    pub first_row: usize,
    pub last_row: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum What {
    Frame,
    /// A node, and any known values that only it reads, which stand at its side.
    Node {
        own: usize,
        known: Option<usize>,
    },
    Bend,
}

impl Layers {
    pub fn of(diagram: &Diagram) -> Self {
        let mut children = vec![Vec::new(); diagram.nodes.len()];
        diagram.edges.iter().for_each(|&[parent, child]| children[parent].push(child));
        let mut beside = vec![None; diagram.nodes.len()];
        for (id, node) in diagram.nodes.iter().enumerate() {
            if let (Kind::Known(_), &[child]) = (&node.kind, &children[id][..])
                && diagram.nodes[child].frame == node.frame
            {
                beside[child] = Some(id);
                children[id].clear();
            }
        }
        let rows = rows(diagram, &children);
        let frame = |around| Item {
            what: What::Frame,
            around,
            children: vec![],
            first_row: usize::MAX,
            last_row: 0,
        };
        let items = diagram.frames.iter().map(|own| frame(own.around)).collect();
        let mut layers = Self { items, segments: Vec::new() };
        let mut item_of = vec![0; diagram.nodes.len()];
        for (own, node) in diagram.nodes.iter().enumerate() {
            if !matches!(node.kind, Kind::Known(_)) || !children[own].is_empty() {
                item_of[own] =
                    layers.add(What::Node { own, known: beside[own] }, node.frame, rows[own]);
            }
        }
        for (parent, children) in children.iter().enumerate() {
            layers.route(item_of[parent], children.iter().map(|&child| item_of[child]));
        }
        layers.segments.sort_unstable();
        layers.segments.dedup();
        layers
    }

    /// `item` and the frames around it, from the inside out, without the whole diagram.
    pub fn lineage(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(item), |&own| Some(self.items[own].around))
            .take_while(|&own| own != 0)
    }

    fn add(&mut self, what: What, around: usize, row: usize) -> usize {
        self.items.push(Item { what, around, children: Vec::new(), first_row: row, last_row: row });
        for item in self.lineage(self.items.len() - 1).collect::<Vec<_>>() {
            let around = self.items[item].around;
            let frame = &mut self.items[around];
            (frame.first_row, frame.last_row) = (frame.first_row.min(row), frame.last_row.max(row));
            frame.children.extend((!frame.children.contains(&item)).then_some(item));
        }
        self.items.len() - 1
    }

    /// Arrows from one node share their bends. A bend is in the innermost frame of either end that spans its row.
    fn route(&mut self, parent: usize, children: impl Iterator<Item = usize>) {
        let mut bends = HashMap::new();
        for child in children {
            let mut route = vec![parent];
            for row in self.items[parent].last_row + 1..self.items[child].first_row {
                let spans = |&own: &usize| {
                    (self.items[own].first_row..=self.items[own].last_row).contains(&row)
                };
                let frames = [parent, child].map(|end| self.lineage(end).find(spans));
                let frame = frames.into_iter().flatten().max().unwrap_or(0);
                route.push(
                    *bends.entry((row, frame)).or_insert_with(|| self.add(What::Bend, frame, row)),
                );
            }
            route.push(child);
            self.segments.extend(route.array_windows().copied());
        }
    }
}

/// Each node is just above its highest child, or if it has none, just below its lowest parent.
fn rows(diagram: &Diagram, children: &[Vec<usize>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..children.len()).collect();
    order.sort_by_key(|&node| match diagram.nodes[node].kind {
        Kind::Known(_) => 0,
        Kind::Factor => 1,
        _ => 2,
    });
    let mut rows = vec![0; children.len()];
    for &node in &order {
        children[node].iter().for_each(|&child| rows[child] = rows[child].max(rows[node] + 1));
    }
    for &node in order.iter().rev() {
        rows[node] =
            children[node].iter().map(|&child| rows[child] - 1).min().unwrap_or(rows[node]);
    }
    rows
}
