//! Makes one draw of a prediction: copies what is known, and draws the rest in the model's order.
//!
//! Each value has a generator of its own, so it is the same whichever others are made with it.

use std::ops::Range;

use fearless_simd::Level;

use super::series::Series;
use crate::density::{Buffers, Operand, sized};
use crate::distributions::correlated::sample_elliptical;
use crate::distributions::family::MAX_ARITY;
use crate::distributions::{Dirichlet, Lkj, Multinomial};
use crate::fit::Known;
use crate::graph::Family;
use crate::random::subkey;
use crate::{Error, Stream, stream};

pub(super) struct Ancestral {
    /// From a slot of the fit's draw, to one of the table's.
    pub copies: Vec<[u32; 2]>,
    pub steps: Vec<Step>,
    pub width: usize,
    /// How far after a response's cell its expected value is.
    pub rows: usize,
}

/// Some rows of one statement.
#[derive(Clone)]
pub(super) struct Step {
    pub way: Way,
    /// The rows that are drawn together.
    pub length: usize,
    pub operands: Vec<Operand>,
    /// Each row's cell.
    pub targets: Vec<u32>,
}

#[derive(Clone)]
pub(super) enum Way {
    Derived,
    Scalar(Family),
    Ordered(Family),
    /// With the slots of its correlation matrix.
    Elliptical(Range<usize>),
    Dirichlet,
    Multinomial,
    Correlation,
    Series(Series),
}

/// What a draw is made in.
pub(super) struct Canvas {
    pub cells: Vec<f64>,
    buffers: Buffers,
    spare: Vec<f64>,
}

impl Canvas {
    pub fn new(cells: usize) -> Self {
        Self { cells: vec![0.0; cells], buffers: Buffers::new(Level::new()), spare: Vec::new() }
    }
}

impl Ancestral {
    /// `key` seeds the draw.
    pub fn run(&self, fitted: &Known, key: u64, canvas: &mut Canvas) -> Result<(), Error> {
        self.copies
            .iter()
            .for_each(|&[from, to]| canvas.cells[to as usize] = fitted.at(from as usize));
        self.redraw(fitted, key, canvas)
    }

    /// The same, where the copies are already made.
    pub fn redraw(
        &self,
        fitted: &Known,
        key: u64,
        Canvas { cells, buffers, spare }: &mut Canvas,
    ) -> Result<(), Error> {
        for step in &self.steps {
            let (rows, count) = (step.targets.len(), step.operands.len());
            let (columns, rest) =
                sized(spare, count * rows + 2 * step.length).split_at_mut(count * rows);
            for (operand, column) in step.operands.iter().zip(columns.chunks_mut(rows)) {
                operand.evaluate(cells, buffers, column);
            }
            let (drawn, expected) = rest.split_at_mut(step.length);
            let is_response = step.targets[0] as usize >= self.width;
            if let Way::Scalar(family) = step.way {
                let mut arguments = [0.0; MAX_ARITY];
                for (row, &cell) in step.targets.iter().enumerate() {
                    (0..count).for_each(|k| arguments[k] = columns[k * rows + row]);
                    let (own, rng) = (&arguments[..count], &mut stream(subkey(key, cell.into())));
                    cells[cell as usize] = (family.draw)(own, rng)?;
                    if is_response {
                        cells[cell as usize + self.rows] = (family.mean)(own);
                    }
                }
                continue;
            }
            for (unit, targets) in step.targets.chunks(step.length).enumerate() {
                let arguments = Arguments {
                    columns,
                    rows,
                    count,
                    first: unit * step.length,
                    length: step.length,
                };
                let rng = &mut stream(subkey(key, targets[0].into()));
                step.way.sample(&arguments, (fitted, cells), drawn, rng)?;
                targets
                    .iter()
                    .zip(&*drawn)
                    .for_each(|(&cell, &value)| cells[cell as usize] = value);
                if is_response {
                    step.way.expect(&arguments, expected);
                    targets
                        .iter()
                        .zip(&*expected)
                        .for_each(|(&cell, &value)| cells[cell as usize + self.rows] = value);
                }
            }
        }
        Ok(())
    }
}

impl Step {
    pub fn pick(&self, rows: &[u32]) -> Self {
        let operands = self.operands.iter().map(|operand| operand.pick(rows)).collect();
        let targets = rows.iter().map(|&row| self.targets[row as usize]).collect();
        Self { way: self.way.clone(), length: self.length, operands, targets }
    }

    /// Calls `visit` with each cell that it draws, and each slot that that reads.
    pub fn visit_reads(&self, mut visit: impl FnMut(usize, usize)) {
        for (row, &cell) in self.targets.iter().enumerate() {
            let inputs = self.operands.iter().flat_map(|operand| &operand.inputs);
            inputs.filter_map(|input| input.slot(row)).for_each(|slot| visit(cell as usize, slot));
        }
        if let Way::Elliptical(correlation) = &self.way {
            correlation.clone().for_each(|slot| visit(self.targets[0] as usize, slot));
        }
    }
}

/// The arguments of the rows that are drawn together.
struct Arguments<'a> {
    columns: &'a [f64],
    rows: usize,
    count: usize,
    first: usize,
    length: usize,
}

impl Arguments<'_> {
    fn along(&self, argument: usize) -> &[f64] {
        &self.columns[argument * self.rows + self.first..][..self.length]
    }

    /// Those of the first row.
    fn of_first(&self) -> Vec<f64> {
        (0..self.count).map(|argument| self.along(argument)[0]).collect()
    }
}

impl Way {
    #[inline]
    fn sample(
        &self,
        arguments: &Arguments,
        (fitted, cells): (&Known, &[f64]),
        x: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let (along, last) = (|k| arguments.along(k), arguments.count.saturating_sub(1));
        match self {
            Self::Derived => x[0] = along(0)[0],
            Self::Scalar(family) | Self::Ordered(family) => {
                let first = arguments.of_first();
                for value in x.iter_mut() {
                    *value = (family.draw)(&first, rng)?;
                }
                x.sort_by(f64::total_cmp);
            }
            Self::Elliptical(correlation) => {
                let df = (last == 2).then(|| along(0)[0]);
                sample_elliptical(
                    df,
                    [along(last - 1), along(last)],
                    &cells[correlation.clone()],
                    x,
                    rng,
                )?;
            }
            Self::Dirichlet => Dirichlet::sample_into(along(0), x, rng)?,
            Self::Multinomial => Multinomial::sample_into(along(0)[0], along(1), x, rng)?,
            Self::Correlation => Lkj::sample_into(along(0)[0], x, rng)?,
            Self::Series(series) => series.sample(fitted, [along(0)[0], along(last)[0]], x, rng)?,
        }
        Ok(())
    }

    #[inline]
    fn expect(&self, arguments: &Arguments, means: &mut [f64]) {
        let along = |k| arguments.along(k);
        let (shares, times) = match self {
            Self::Elliptical(_) if arguments.count == 2 => (along(0), 1.0),
            Self::Elliptical(_) if along(0)[0] > 1.0 => (along(1), 1.0),
            Self::Dirichlet => (along(0), along(0).iter().sum::<f64>().recip()),
            Self::Multinomial => (along(1), along(0)[0]),
            _ => return means.fill(f64::NAN),
        };
        means.iter_mut().zip(shares).for_each(|(mean, share)| *mean = times * share);
    }
}
