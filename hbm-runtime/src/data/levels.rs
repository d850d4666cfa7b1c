//! The members of a labelled plate, in level order.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Label;

/// After this many labels without a repeat, a map of them would be large, and each look-up in it
/// would wait on memory.
const SAMPLE: usize = 4096;

/// Distinct labels, ordered numerically if every one is an integer, and else as text. Those of a
/// keyed plate are ordered by each part in turn.
#[derive(Debug)]
pub(super) struct Levels {
    labels: Vec<Label>,
    positions: OnceLock<FxHashMap<Label, usize>>,
}

/// Gives each label a code, in order of appearance.
#[derive(Default)]
pub(super) struct Coder<'a> {
    /// It has the first `indexed` labels, and takes the rest when it is next needed.
    codes: FxHashMap<Label, u32>,
    indexed: usize,
    labels: Vec<&'a Label>,
}

impl<'a> Coder<'a> {
    /// A missing label gets a code that no label has. If the very first labels never repeat, the
    /// rest of this call's get new codes unseen; equal ones still get one position in the end.
    pub fn encode(&mut self, labels: impl Iterator<Item = Option<&'a Label>>) -> Vec<u32> {
        let (is_first, mut last, mut seen) = (self.labels.is_empty(), 0, 0);
        let mut code = |label: &'a Label| {
            if is_first && seen >= SAMPLE && self.len() == seen {
                self.labels.push(label);
                last = seen as u32;
            } else {
                // Tables mostly repeat a label or list them in an order seen before.
                let is_it = |&code: &u32| self.labels.get(code as usize) == Some(&label);
                last =
                    [last, last + 1, 0].into_iter().find(is_it).unwrap_or_else(|| self.code(label));
            }
            seen += 1;
            last
        };
        labels.map(|label| label.map_or(u32::MAX, &mut code)).collect()
    }

    pub fn label(&self, code: u32) -> &Label {
        self.labels[code as usize]
    }

    fn code(&mut self, label: &'a Label) -> u32 {
        if self.indexed < self.len() {
            let waiting = self.labels[self.indexed..].iter().map(|&label| label.clone());
            self.codes.extend(waiting.zip(self.indexed as u32..));
        }
        let code = *self.codes.entry(label.clone()).or_insert_with(|| {
            self.labels.push(label);
            self.labels.len() as u32 - 1
        });
        self.indexed = self.len();
        code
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
        let (mut labels, mut positions) = (Vec::with_capacity(order.len()), vec![0; order.len()]);
        // Gathered first, so that the loads do not wait on the comparisons.
        labels.extend(order.iter().map(|&code| self.labels[code].clone()));
        let mut position = 0;
        for (at, &code) in order.iter().enumerate().skip(1) {
            position += u32::from(labels[at] != labels[at - 1]);
            positions[code] = position;
        }
        labels.dedup();
        (Levels { labels, positions: OnceLock::new() }, positions)
    }

    fn order(&self) -> Vec<usize> {
        if self.labels.iter().all(|label| label.numeric_key().is_some()) {
            let clamped =
                |(value, _): (i128, _)| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
            let coarse = self.labels.iter().map(|label| label.numeric_key().map_or(0, clamped));
            return order_of(coarse, |code| self.labels[code].numeric_key());
        }
        let prefix = |label: &&Label| {
            let (text, mut bytes) = (label.text(), [0; 16]);
            bytes.iter_mut().zip(text.bytes()).for_each(|(byte, letter)| *byte = letter);
            [&bytes[..8], &bytes[8..]]
                .map(|half| half.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        };
        order_of(self.labels.iter().map(prefix), |code| self.labels[code].text())
    }

    fn order_by_parts(&self, width: usize) -> Vec<usize> {
        let parts: Vec<Label> =
            self.labels.iter().filter_map(|label| label.parts()).flatten().collect();
        let mut ranks = vec![0; parts.len()];
        for k in 0..width {
            let mut coder = Coder::default();
            let codes = coder.encode(parts.iter().skip(k).step_by(width).map(Some));
            let (_, positions) = coder.finish(1);
            for (rank, code) in ranks.iter_mut().skip(k).step_by(width).zip(codes) {
                *rank = positions[code as usize];
            }
        }
        order_of(ranks.chunks(width).map(|own| [own[0], own[1]]), |code| {
            &ranks[code * width..][..width]
        })
    }
}

/// Sorts by `coarse` keys, which are small and move with their codes, and breaks ties by `fine` ones.
fn order_of<C: Ord + Copy, F: Ord>(
    coarse: impl Iterator<Item = C>,
    fine: impl Fn(usize) -> F,
) -> Vec<usize> {
    let mut keyed: Vec<(C, usize)> = coarse.zip(0..).collect();
    keyed.sort_unstable_by_key(|&(key, _)| key);
    for ties in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
        ties.sort_unstable_by_key(|&(_, code)| fine(code));
    }
    keyed.into_iter().map(|(_, code)| code).collect()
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
