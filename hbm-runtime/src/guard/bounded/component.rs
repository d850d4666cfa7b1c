//! Takes an observation's combinators apart, down to the plain densities that can be large.
//!
//! A probability is at most 1, and a mixture's density is at most the product of 1 + each part's.
//! At a value that stays inside its ends, a truncated unimodal density is at most a constant times
//! 1 + the whole density, since it cannot be high at that value without being high next to it.

use crate::distributions::Form;
use crate::graph::{Role, Scalar, Shape, VariableId};
use crate::guard::analysis::{Detail, Ranges, gives_a_probability, part};

/// A plain density, and the rows of a statement whose likelihood has it.
pub(super) struct Component<'a> {
    pub ranges: &'a Ranges<'a>,
    pub id: VariableId,
    pub shape: Shape,
    pub y: &'a [f64],
    pub law: Scalar,
    pub rows: Vec<u32>,
    /// Whether another density can stand in for it in any row.
    pub mixed: bool,
    pub truncated: bool,
}

impl<'a> Component<'a> {
    /// None if a value may be at the end of a truncation, where nothing bounds the density.
    pub fn all(ranges: &'a Ranges<'a>, id: VariableId) -> Option<Vec<Self>> {
        let variable = &ranges.data.graph().variables[id];
        let Role::Observed(column, law) = &variable.role else { return None };
        let (shape, y) = (variable.shape, ranges.data.column(*column));
        let (law, rows) = (part(law, law.family, 0), (0..y.len() as u32).collect());
        Self { ranges, id, shape, y, law, rows, mixed: false, truncated: false }.split()
    }

    /// Whether it is the statement's whole likelihood.
    pub fn is_whole(&self) -> bool {
        !self.mixed && !self.truncated && self.rows.len() == self.y.len()
    }

    fn split(mut self) -> Option<Vec<Self>> {
        match self.law.family.form() {
            _ if gives_a_probability(self.law.family) || self.rows.is_empty() => Some(Vec::new()),
            Form::Plain => Some(vec![self]),
            Form::Truncated { base, lower, upper } => {
                let inside = self.stays_beyond(lower, 1.0) && self.stays_beyond(upper, -1.0);
                let law = inside.then(|| part(&self.law, base, 0))?;
                Self { law, truncated: true, ..self }.split()
            }
            Form::ZeroInflated(base) | Form::Hurdle(base) => {
                self.rows.retain(|&row| self.y[row as usize] != 0.0);
                let truncated = self.truncated || base.support.limits()[0].fixed < 0.0;
                Self { law: part(&self.law, base, 0), truncated, ..self }.split()
            }
            Form::Mixture(a, b) => {
                let parts = [part(&self.law, a, 0), part(&self.law, b, a.domains.len())];
                let [a, b] =
                    parts.map(|law| Self { law, rows: self.rows.clone(), mixed: true, ..self });
                Some(a.split()?.into_iter().chain(b.split()?).collect())
            }
            Form::RightCensored(_) | Form::LeftCensored(_) | Form::IntervalCensored(_) => None,
        }
    }

    /// Whether each y stays some way above (`side` is 1) or below (−1) the argument at `end`.
    fn stays_beyond(&self, end: Option<usize>, side: f64) -> bool {
        end.is_none_or(|k| {
            let end = self.ranges.of(self.shape, self.law.arguments[k].node, Detail::Rows);
            self.rows.iter().map(|&row| row as usize).all(|row| {
                [end[row].lower.at, end[row].upper.at]
                    .iter()
                    .all(|at| side * at < side * self.y[row])
            })
        })
    }
}
