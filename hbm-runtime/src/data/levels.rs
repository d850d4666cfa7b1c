//! The members of a labelled plate, in level order.

use rustc_hash::FxHashMap;

use super::Label;

/// Distinct labels, ordered numerically if every one is an integer, and else as text.
#[derive(Debug)]
pub(super) struct Levels {
    labels: Vec<Label>,
    numeric: bool,
}

/// Gives each distinct label a code, in order of appearance.
#[derive(Default)]
pub(super) struct Coder<'a> {
    codes: FxHashMap<&'a Label, u32>,
    labels: Vec<&'a Label>,
}

impl<'a> Coder<'a> {
    pub fn encode(&mut self, labels: impl Iterator<Item = &'a Label>) -> Vec<u32> {
        labels.map(|label| self.code(label)).collect()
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

    /// The first code whose label is blank.
    pub fn blank(&self) -> Option<u32> {
        self.labels.iter().position(|label| label.is_blank()).map(|code| code as u32)
    }

    /// The levels, and each code's position among them.
    pub fn finish(self) -> (Levels, Vec<u32>) {
        let numbers: Option<Vec<_>> = self.labels.iter().map(|label| label.numeric_key()).collect();
        let numeric = numbers.is_some();
        let order = match numbers {
            Some(numbers) => order_of(&numbers),
            None => order_of(&self.labels.iter().map(|label| label.text()).collect::<Vec<_>>()),
        };
        let mut positions = vec![0; order.len()];
        for (position, &code) in order.iter().enumerate() {
            positions[code] = position as u32;
        }
        let labels = order.iter().map(|&code| self.labels[code].clone()).collect();
        (Levels { labels, numeric }, positions)
    }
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
        if self.numeric {
            self.labels.binary_search_by_key(&label.numeric_key(), Label::numeric_key).ok()
        } else {
            self.labels.binary_search_by_key(&label.text(), Label::text).ok()
        }
    }
}
