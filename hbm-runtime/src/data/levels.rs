//! The members of a labelled plate, in level order.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Label;

/// Distinct labels, ordered numerically if every one is an integer, and else as text. Those of a
/// keyed plate are ordered by each part in turn.
#[derive(Debug)]
pub(super) struct Levels {
    labels: Vec<Label>,
    positions: OnceLock<FxHashMap<Label, usize>>,
}

/// Gives each distinct label a code, in order of appearance.
#[derive(Default)]
pub(super) struct Coder<'a> {
    codes: FxHashMap<&'a Label, u32>,
    labels: Vec<&'a Label>,
}

impl<'a> Coder<'a> {
    /// A missing label gets a code that no label has.
    pub fn encode(&mut self, labels: impl Iterator<Item = Option<&'a Label>>) -> Vec<u32> {
        labels.map(|label| label.map_or(u32::MAX, |label| self.code(label))).collect()
    }

    pub fn label(&self, code: u32) -> &Label {
        self.labels[code as usize]
    }

    fn code(&mut self, label: &'a Label) -> u32 {
        *self.codes.entry(label).or_insert_with(|| {
            self.labels.push(label);
            self.labels.len() as u32 - 1
        })
    }

    pub fn reserve(&mut self, labels: usize) {
        self.codes.reserve(labels.saturating_sub(self.len()));
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// The first code, from `first` on, whose label is blank or lacks the parts that `key` names.
    pub fn malformed(&self, first: u32, key: &[&str]) -> Option<u32> {
        let is_whole =
            |parts: Vec<Label>| parts.len() == key.len() && !parts.iter().any(Label::is_blank);
        let is_bad = |label: &Label| {
            label.is_blank() || (key.len() > 1 && !label.parts().is_some_and(is_whole))
        };
        (first..self.len() as u32).find(|&code| is_bad(self.labels[code as usize]))
    }

    /// The levels of labels that have this many parts, and each code's position among them.
    pub fn finish(self, parts: usize) -> (Levels, Vec<u32>) {
        let order = if parts > 1 { self.order_by_parts(parts) } else { self.order() };
        let labels = order.iter().map(|&code| self.labels[code].clone()).collect();
        (Levels { labels, positions: OnceLock::new() }, inverse(&order))
    }

    fn order(&self) -> Vec<usize> {
        let numbers: Option<Vec<_>> = self.labels.iter().map(|label| label.numeric_key()).collect();
        match numbers {
            Some(numbers) => order_of(&numbers),
            None => order_of(&self.labels.iter().map(|label| label.text()).collect::<Vec<_>>()),
        }
    }

    fn order_by_parts(&self, width: usize) -> Vec<usize> {
        let parts: Vec<Label> =
            self.labels.iter().filter_map(|label| label.parts()).flatten().collect();
        let mut ranks = vec![0; parts.len()];
        for k in 0..width {
            let mut coder = Coder::default();
            let codes = coder.encode(parts.iter().skip(k).step_by(width).map(Some));
            let positions = inverse(&coder.order());
            for (rank, code) in ranks.iter_mut().skip(k).step_by(width).zip(codes) {
                *rank = positions[code as usize];
            }
        }
        order_of(&ranks.chunks(width).collect::<Vec<_>>())
    }
}

fn inverse(order: &[usize]) -> Vec<u32> {
    let mut positions = vec![0; order.len()];
    for (position, &code) in order.iter().enumerate() {
        positions[code] = position as u32;
    }
    positions
}

fn order_of<K: Ord>(keys: &[K]) -> Vec<usize> {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_unstable_by_key(|&at| &keys[at]);
    order
}

impl Levels {
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn find(&self, label: &Label) -> Option<usize> {
        let index = || self.labels.iter().cloned().zip(0..).collect();
        self.positions.get_or_init(index).get(label).copied()
    }
}
