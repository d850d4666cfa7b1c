//! Where one input of a formula comes from, on each row.

use std::ops::Range;

use super::gather::Gather;
use crate::data::Dataset;
use crate::graph::{Index, Node, NodeId, PlateId};
use crate::math::lanes::{Chunk, LANES};
use crate::math::{Column, total};

/// One input, in the cheapest form that its values allow.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    /// The same number on every row.
    Fixed(f64),
    /// A known number for each row, with the last repeated to fill its chunk.
    Data(Column),
    /// The same parameter on every row.
    Slot(usize),
    /// Consecutive parameters, from this slot on.
    Run(usize),
    /// A parameter for each row.
    Gather(Gather),
}

impl Input {
    /// A read of a parameter, or a node that is free of them, on each row of `shape`.
    pub fn bind(dataset: &Dataset, shape: &[PlateId], node: NodeId) -> Self {
        let graph = dataset.graph();
        let (variable, indices) = match graph.nodes[node] {
            Node::Constant(value) => return Self::Fixed(value),
            Node::Latent(variable, indices) => (variable, indices),
            _ => return Self::data(&dataset.evaluate_compact(shape, node)),
        };
        let slots = dataset.slots(variable);
        // A variable on an empty subset is read only in a branch that no row takes.
        if slots.is_empty() {
            return Self::Fixed(1.0);
        }
        let is_one = indices.iter().all(|index| matches!(index, Index::At(_)));
        let mut rows = dataset.select(
            if is_one { &[] } else { shape },
            graph.variables[variable].shape,
            indices,
        );
        rows.iter_mut().for_each(|row| *row += slots.start as u32);
        Self::slots(rows)
    }

    pub fn data(values: &[f64]) -> Self {
        let last = values.last().copied().unwrap_or(0.0);
        if values.iter().all(|value| value.to_bits() == last.to_bits()) {
            Self::Fixed(last)
        } else {
            Self::Data(Column::padded(values, last))
        }
    }

    pub fn slots(slots: Vec<u32>) -> Self {
        let Some(&first) = slots.first() else { return Self::Fixed(0.0) };
        if slots.iter().all(|&slot| slot == first) {
            Self::Slot(first as usize)
        } else if slots.iter().zip(first..).all(|(&slot, next)| slot == next) {
            Self::Run(first as usize)
        } else {
            Self::Gather(Gather::new(slots))
        }
    }

    pub fn is_uniform(&self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Slot(_))
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self, Self::Slot(_) | Self::Run(_) | Self::Gather(_))
    }

    /// The parameter on `row`, if this input is one.
    #[inline]
    pub fn slot(&self, row: usize) -> Option<usize> {
        match self {
            Self::Fixed(_) | Self::Data(_) => None,
            Self::Slot(slot) => Some(*slot),
            Self::Run(first) => Some(first + row),
            Self::Gather(gather) => Some(gather.slots[row] as usize),
        }
    }

    #[inline(always)]
    pub fn at(&self, row: usize, values: &[f64]) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Data(chunks) => chunks.as_flattened()[row],
            Self::Slot(slot) => values[*slot],
            Self::Run(first) => values[first + row],
            Self::Gather(gather) => values[gather.slots[row] as usize],
        }
    }

    /// Adds its value on each row.
    pub fn add_to(&self, values: &[f64], sums: &mut [f64]) {
        match self {
            Self::Data(chunks) => {
                sums.iter_mut().zip(chunks.as_flattened()).for_each(|(sum, x)| *sum += x)
            }
            Self::Fixed(_) | Self::Slot(_) => {
                let value = self.at(0, values);
                sums.iter_mut().for_each(|sum| *sum += value)
            }
            _ => sums.iter_mut().enumerate().for_each(|(row, sum)| *sum += self.at(row, values)),
        }
    }

    /// This input on some of its rows.
    pub fn pick(&self, rows: &[u32]) -> Self {
        let rows = rows.iter().map(|&row| row as usize);
        match self {
            Self::Fixed(_) | Self::Slot(_) => self.clone(),
            Self::Data(_) => Self::data(&rows.map(|row| self.at(row, &[])).collect::<Vec<_>>()),
            _ => Self::slots(rows.filter_map(|row| Some(self.slot(row)? as u32)).collect()),
        }
    }

    /// Equal for two rows just if this input is.
    pub fn key(&self, row: usize) -> u64 {
        self.slot(row).map_or_else(|| self.at(row, &[]).to_bits(), |slot| slot as u64)
    }

    /// Copies `rows` into `buffer`, unless they are data, which is read in place.
    #[inline]
    pub fn load(&self, rows: Range<usize>, values: &[f64], buffer: &mut [Chunk]) {
        if self.is_uniform() {
            buffer[0] = [self.at(0, values); LANES];
            return;
        }
        let (filled, padding) = buffer.as_flattened_mut().split_at_mut(rows.len());
        match self {
            Self::Run(first) => filled.copy_from_slice(&values[first + rows.start..][..rows.len()]),
            Self::Gather(gather) => gather.load(rows, values, filled),
            _ => return,
        }
        padding.fill(filled[filled.len() - 1]);
    }

    /// Adds the derivatives by this input on `rows` to those by the parameters.
    #[inline]
    pub fn scatter(&self, rows: Range<usize>, slopes: &[Chunk], gradient: &mut [f64]) {
        let by_row = &slopes.as_flattened()[..rows.len()];
        match self {
            Self::Fixed(_) | Self::Data(_) => {}
            Self::Slot(slot) => gradient[*slot] += total(slopes),
            Self::Run(first) => {
                for (sum, slope) in gradient[first + rows.start..].iter_mut().zip(by_row) {
                    *sum += slope;
                }
            }
            Self::Gather(gather) => gather.scatter(rows.start, by_row, gradient),
        }
    }
}
