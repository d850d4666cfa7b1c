//! A statement's rows as an array with named and labelled dimensions.

use crate::Label;
use crate::data::Dataset;
use crate::graph::{PlateId, PlateKind};

#[derive(Clone, PartialEq)]
pub(super) struct Dimension {
    pub name: String,
    pub labels: Vec<Label>,
}

/// Gives each array and dimension a name of its own, even on a disk that ignores case.
pub(super) struct Names {
    taken: Vec<String>,
    /// Each with the name that was wished for.
    dimensions: Vec<(String, Dimension)>,
}

impl Names {
    pub fn new() -> Self {
        Self { taken: vec!["chain".to_owned(), "draw".to_owned()], dimensions: Vec::new() }
    }

    pub fn claim(&mut self, wish: &str) -> String {
        let mut name = wish.to_owned();
        while self.taken.contains(&name.to_lowercase()) {
            name.push('_');
        }
        self.taken.push(name.to_lowercase());
        name
    }

    fn dimension(&mut self, wish: String, labels: impl FnOnce() -> Vec<Label>) -> Dimension {
        if let Some((_, known)) = self.dimensions.iter().find(|(earlier, _)| *earlier == wish) {
            return known.clone();
        }
        let dimension = Dimension { name: self.claim(&wish), labels: labels() };
        self.dimensions.push((wish, dimension.clone()));
        dimension
    }

    /// The dimensions of some `rows` of a shape, in order: its plates, if they fill a box, and else
    /// one that is named `flat` and whose labels are tuples.
    pub fn dimensions(
        &mut self,
        dataset: &Dataset,
        shape: &[PlateId],
        rows: &[usize],
        flat: String,
    ) -> Vec<Dimension> {
        let plates = dataset.graph().plates;
        let is_ragged = |&plate: &PlateId| matches!(plates[plate].kind, PlateKind::Ragged { .. });
        if rows.len() < dataset.rows(shape) || shape.iter().any(is_ragged) {
            let label = |&row: &usize| match &dataset.row_labels(shape, row)[..] {
                [only] => only.clone(),
                labels => Label::joined(labels),
            };
            return vec![self.dimension(flat, || rows.iter().map(label).collect())];
        }
        let of_plate = |(depth, &plate): (usize, &PlateId)| {
            let name = plates[plate].name;
            let name = if name.contains("..") {
                format!("k_{}", name.replace("..=", "_thru_").replace("..", "_to_"))
            } else {
                name.to_owned()
            };
            let repeats = shape[..depth].iter().filter(|&&earlier| earlier == plate).count();
            let wish = if repeats > 0 { format!("{name}_{}", repeats + 1) } else { name };
            self.dimension(wish, || {
                (0..dataset.rows(&[plate])).map(|at| dataset.label(plate, at)).collect()
            })
        };
        shape.iter().enumerate().map(of_plate).collect()
    }
}
