//! An affine form written out by row: a sparse design matrix with exact entries.

use std::cmp::Reverse;

use super::affine::Factor;
use super::{Affine, Atom, ByRow, Keys, elements, known};
use crate::data::Dataset;
use crate::graph::{NodeId, PlateId, VariableId};
use crate::guard::exact::Ring;

/// A column of a design. Those of large plates sort first, so that elimination fills in little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::guard) struct Unknown {
    siblings: Reverse<u32>,
    /// A variable, or a number beyond them all for an atom that is not a parameter.
    source: u32,
    element: u32,
}

impl Unknown {
    /// The column of what the unknowns are equated to, which sorts last.
    pub const RESPONSE: Self = Self { siblings: Reverse(0), source: u32::MAX, element: 0 };

    /// The column of one element of a parameter.
    pub fn of(data: &Dataset, variable: VariableId, element: u32) -> Self {
        let siblings = Reverse(data.slots(variable).len() as u32);
        Self { siblings, source: variable as u32, element }
    }

    /// The parameter and its element, unless this is another kind of column.
    pub fn parameter(self, data: &Dataset) -> Option<(VariableId, usize)> {
        let source = self.source as usize;
        (source < data.graph().variables.len()).then_some((source, self.element as usize))
    }

    /// One of `count` copies of this column. Those of the response sort last but one.
    pub fn copy(self, number: usize, count: usize) -> Option<Self> {
        let element = self.element.checked_mul(count as u32)?.checked_add(number as u32)?;
        Some(Self { source: self.source.min(u32::MAX - 1), element, ..self })
    }

    /// Whether it is the response or a copy of it.
    pub fn is_a_response(self) -> bool {
        self.source >= u32::MAX - 1
    }

    pub fn belongs_to(self, variable: VariableId) -> bool {
        self.source as usize == variable
    }
}

/// An atom that is not a parameter counts as a free unknown for each distinct tuple of its inputs.
/// So the design can fit whatever the expression can, and perhaps more.
pub(in crate::guard) struct Design {
    pub terms: Vec<Term>,
    /// The first source that is not in use.
    sources: u32,
}

#[derive(Clone)]
pub(in crate::guard) struct Term {
    /// The parameter, and the node that reads it.
    pub read: Option<(VariableId, NodeId)>,
    /// The column of element 0, or [`Unknown::RESPONSE`] for an offset.
    column: Unknown,
    pub elements: ByRow<u32>,
    negative: bool,
    times: Vec<ByRow<f64>>,
    over: Vec<ByRow<f64>>,
}

/// One row: the sum of `entries` times their unknowns is 0 where the design equals a response.
pub(in crate::guard) struct Equation<R> {
    /// In order of column. None is left out for being 0 only in `R`.
    pub entries: Vec<(Unknown, R)>,
    /// What the row was multiplied by, to clear its divisors.
    pub scale: R,
}

impl Design {
    pub fn new(data: &Dataset, shape: &[PlateId], form: &Affine) -> Self {
        Self::among(data, shape, form, 0)
    }

    /// Designs with different `serial`s share only the columns of parameters.
    pub fn among(data: &Dataset, shape: &[PlateId], form: &Affine, serial: usize) -> Self {
        let sources = (data.graph().variables.len() + (serial << 20)) as u32;
        let mut design = Self { terms: Vec::new(), sources };
        design.terms = design.write_out(data, shape, form);
        design
    }

    fn write_out(&mut self, data: &Dataset, shape: &[PlateId], form: &Affine) -> Vec<Term> {
        let first_source = self.sources;
        self.sources += form.terms.len() as u32;
        let write = |term: &super::affine::Term| {
            let twin = form.terms.iter().take_while(|other| other.atom != term.atom).count();
            let mut written = Term::of_atom(data, shape, term.atom, first_source + twin as u32);
            written.negative = term.negative;
            for factor in &term.factors {
                match *factor {
                    Factor::Times(node) => written.times.push(known(data, shape, node)),
                    Factor::Over(node) => written.over.push(known(data, shape, node)),
                    Factor::When(node, taken) => {
                        let indicator = |condition| f64::from((condition != 0.0) == taken);
                        written.times.push(known(data, shape, node).map(indicator));
                    }
                }
            }
            written
        };
        form.terms.iter().map(write).collect()
    }

    /// Puts `form`, an expression by row of `variable`, in the place of that variable.
    pub fn substitute(&mut self, data: &Dataset, variable: VariableId, form: &Affine) {
        let inner = self.write_out(data, data.graph().variables[variable].shape, form);
        let replace = |outer: Term| {
            if !outer.reads(variable) {
                return vec![outer];
            }
            let join = |own: &[ByRow<f64>], outers: &[ByRow<f64>]| {
                own.iter()
                    .map(|factor| factor.gather(&outer.elements))
                    .chain(outers.to_vec())
                    .collect()
            };
            let within = |term: &Term| Term {
                elements: term.elements.gather(&outer.elements),
                negative: term.negative != outer.negative,
                times: join(&term.times, &outer.times),
                over: join(&term.over, &outer.over),
                ..*term
            };
            inner.iter().map(within).collect()
        };
        self.terms = std::mem::take(&mut self.terms).into_iter().flat_map(replace).collect();
    }

    /// Adds `mean` to each read of `variable`, whose columns then stand for its deviations.
    pub fn expand(&mut self, data: &Dataset, variable: VariableId, mean: &Affine) {
        let own: Vec<_> = self.terms.iter().filter(|term| term.reads(variable)).cloned().collect();
        if !own.is_empty() {
            self.substitute(data, variable, mean);
            self.terms.extend(own);
        }
    }

    /// Subtracts from each row the element of `variable` that has its number.
    pub fn subtract(&mut self, data: &Dataset, variable: VariableId) {
        self.terms.push(Term {
            read: None,
            column: Unknown::of(data, variable, 0),
            elements: ByRow((0..data.slots(variable).len() as u32).collect()),
            negative: true,
            times: Vec::new(),
            over: Vec::new(),
        });
    }

    /// The wanted columns of design − `response` in one row, times some positive number.
    pub fn row<R: Ring>(
        &self,
        row: usize,
        response: f64,
        wanted: impl Fn(Unknown) -> bool,
    ) -> Vec<(Unknown, R)> {
        let terms = || self.terms.iter().filter(|t| t.is_present(row) && wanted(t.unknown(row)));
        let flips = terms().flat_map(|term| &term.over).filter(|over| over[row] < 0.0).count();
        let mut entries = Self::sum::<R>(terms(), row, response).entries;
        entries.retain(|(column, entry)| wanted(*column) && !entry.is_zero());
        if flips % 2 == 1 {
            entries.iter_mut().for_each(|(_, entry)| *entry = -entry.clone());
        }
        entries
    }

    /// Rows with one key are the same function of the parameters.
    pub fn keys(&self) -> Keys {
        let mut keys = Keys::default();
        for term in &self.terms {
            keys.add(term.elements.map(u64::from));
            term.add_coefficient(&mut keys);
        }
        keys
    }

    /// Whether some term reads a wanted column.
    pub fn has_column(&self, wanted: impl Fn(Unknown) -> bool) -> bool {
        self.terms.iter().any(|term| (0..term.elements.len()).any(|row| wanted(term.unknown(row))))
    }

    /// The first column that a row has.
    pub fn leading(&self, row: usize) -> Option<Unknown> {
        self.leading_among(row, |_| true)
    }

    pub fn leading_among(&self, row: usize, wanted: impl Fn(Unknown) -> bool) -> Option<Unknown> {
        let columns =
            self.terms.iter().filter(|term| term.is_present(row)).map(|term| term.unknown(row));
        columns.filter(|&column| wanted(column)).min()
    }

    /// Design − `response` = 0 in one row, where [`Unknown::RESPONSE`] is 1.
    pub fn equation<R: Ring>(&self, row: usize, response: f64) -> Equation<R> {
        Self::sum(self.terms.iter().filter(|term| term.is_present(row)), row, response)
    }

    fn sum<'a, R: Ring>(
        terms: impl Iterator<Item = &'a Term>,
        row: usize,
        response: f64,
    ) -> Equation<R> {
        let product =
            |start: R, factors: &[ByRow<f64>]| factors.iter().fold(start, |p, f| p * R::of(f[row]));
        let mut entries = Vec::with_capacity(terms.size_hint().1.unwrap_or(0) + 1);
        entries.push((Unknown::RESPONSE, R::of(-response)));
        let mut scale = R::scaled(1, 0);
        for term in terms {
            let coefficient =
                product(if term.negative { -scale.clone() } else { scale.clone() }, &term.times);
            if !term.over.is_empty() {
                entries
                    .iter_mut()
                    .for_each(|(_, entry)| *entry = product(entry.clone(), &term.over));
                scale = product(scale, &term.over);
            }
            match entries.binary_search_by_key(&term.unknown(row), |entry| entry.0) {
                Ok(at) => entries[at].1 = entries[at].1.clone() + coefficient,
                Err(at) => entries.insert(at, (term.unknown(row), coefficient)),
            }
        }
        Equation { entries, scale }
    }
}

impl Term {
    fn of_atom(data: &Dataset, shape: &[PlateId], atom: Atom, source: u32) -> Self {
        let column =
            |siblings: u32, source| Unknown { siblings: Reverse(siblings), source, element: 0 };
        let (read, column, elements) = match atom {
            Atom::One => (None, Unknown::RESPONSE, ByRow::one(0)),
            Atom::Value(node) if let Some((variable, elements)) = elements(data, shape, node) => (
                Some((variable, node)),
                column(data.slots(variable).len() as u32, variable as u32),
                elements,
            ),
            Atom::Value(node) | Atom::Log(node) => {
                let numbers = Keys::of(data, shape, node).numbers();
                (None, column(numbers.0.iter().fold(1, |most, &n| most.max(n)), source), numbers)
            }
        };
        Self { read, column, elements, negative: false, times: Vec::new(), over: Vec::new() }
    }

    pub fn reads(&self, variable: VariableId) -> bool {
        self.column.belongs_to(variable)
    }

    /// Whether the coefficient is not 0. If so, binding has checked that its factors are finite.
    pub fn is_present(&self, row: usize) -> bool {
        self.times.iter().all(|factor| factor[row] != 0.0)
    }

    /// Makes keys tell apart rows whose coefficients may differ.
    pub fn add_coefficient(&self, keys: &mut Keys) {
        self.times.iter().chain(&self.over).for_each(|factor| keys.add(factor.map(f64::to_bits)));
    }

    fn unknown(&self, row: usize) -> Unknown {
        Unknown { element: self.elements[row], ..self.column }
    }
}
