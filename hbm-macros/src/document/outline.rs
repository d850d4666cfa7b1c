//! Each statement as it is written, beside what it was resolved to.

use super::math::{Atom, Formula, formula, sign};
use super::notation;
use crate::model::{Joint, Model, PlateId, PlateKind, Variable};
use crate::parse::ast::{Access, ExprKind, Program, Range, Statement, StatementKind};

pub struct Outline<'a> {
    pub model: &'a Model,
    /// Each `~`, `let` and `factor`, in order.
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub statement: &'a Statement,
    /// The loops around it, and then those that its subscripts bind.
    pub loops: Vec<Loop<'a>>,
    /// None for a `let` that reads only data.
    pub variable: Option<&'a Variable>,
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub index: &'a str,
    range: &'a Range,
}

impl<'a> Outline<'a> {
    pub fn new(program: &'a Program, model: &'a Model) -> Self {
        let mut lines = Vec::new();
        flatten(&program.statements, &[], &mut lines);
        let mut variables = model.variables.iter().peekable();
        for line in &mut lines {
            let name = line.statement.target().map_or("factor", |target| &target.name.text);
            line.variable = variables.next_if(|variable| variable.name.text == name);
        }
        Self { model, lines }
    }

    /// The statements that are not substituted away.
    pub fn variables(&self) -> impl Iterator<Item = (&Line<'a>, &'a Variable)> {
        self.lines.iter().filter_map(|line| Some((line, line.variable?)))
    }

    /// What a plate's members are, with the index that the model first gives it.
    pub fn caption(&self, plate: PlateId) -> Formula {
        let mut loops = self.variables().flat_map(|(line, own)| line.loops.iter().zip(&own.shape));
        match loops.find(|(_, own)| **own == plate) {
            Some((first, _)) => first.members(),
            None => vec![Atom::Word(self.model.plates[plate].name.clone())],
        }
    }

    /// The labels that the model itself lists for a plate.
    pub fn labels(&self, plate: PlateId) -> &'a [String] {
        match &self.model.plates[plate].kind {
            PlateKind::Fixed { labels, .. } => labels,
            _ => &[],
        }
    }
}

fn flatten<'a>(statements: &'a [Statement], around: &[Loop<'a>], lines: &mut Vec<Line<'a>>) {
    for statement in statements {
        match &statement.kind {
            StatementKind::Loop(index, range, body) => {
                flatten(body, &[around, &[Loop { index: &index.text, range }]].concat(), lines);
            }
            StatementKind::Random(..) | StatementKind::Let(..) | StatementKind::Factor(..) => {
                let subscripts = statement.target().into_iter().flat_map(|own| &own.subscripts);
                let bound = subscripts.filter_map(|subscript| match &subscript.kind {
                    ExprKind::Binder(index, range) => Some(Loop { index: &index.text, range }),
                    _ => None,
                });
                let loops = around.iter().copied().chain(bound).collect();
                lines.push(Line { statement, loops, variable: None });
            }
            StatementKind::Data(..) | StatementKind::Missing(..) | StatementKind::Plate(..) => {}
        }
    }
}

impl<'a> Line<'a> {
    /// The loops along which it is a product. A joint distribution takes its last plate whole.
    pub fn product_loops(&self) -> &[Loop<'a>] {
        let depth = match self.variable.map(|own| (own.joint(), own.shape.len())) {
            Some((Some(Joint::Lkj), _)) => 0,
            Some((Some(_), depth)) => depth - 1,
            _ => self.loops.len(),
        };
        &self.loops[..depth]
    }

    /// One term of that product, as in θ_j.
    pub fn symbol(&self) -> Atom {
        let indices = self.product_loops().iter().map(|own| vec![Atom::name(own.index)]).collect();
        let name = self.statement.target().map_or("factor", |target: &Access| &target.name.text);
        Atom::Name(name.to_owned(), indices)
    }
}

impl Loop<'_> {
    /// The numbers of its first and last members, unless they are labels.
    fn ends(&self) -> Result<[Formula; 2], Atom> {
        let number = |value: usize| vec![Atom::Number(value.to_string())];
        match *self.range {
            Range::Named(ref name) => Err(Atom::Word(name.text.clone())),
            Range::Fixed { first, size, .. } => Ok([number(first), number(first + size - 1)]),
            Range::Numbered { first: 0, ref size } => {
                Ok([number(0), formula![notation::access(size), sign("−"), number(1)]])
            }
            Range::Numbered { first, ref size } => {
                Ok([number(first), vec![notation::access(size)]])
            }
        }
    }

    /// "j = 1, …, m" or "j ∈ county".
    pub fn members(&self) -> Formula {
        let index = Atom::name(self.index);
        match self.ends() {
            Ok([first, last]) => {
                formula![index, sign("="), first, sign(","), sign("…"), sign(","), last]
            }
            Err(plate) => formula![index, sign("∈"), plate],
        }
    }

    pub fn product(&self) -> Atom {
        let [below, above] = match self.ends() {
            Ok([first, last]) => [formula![Atom::name(self.index), sign("="), first], last],
            Err(_) => [self.members(), Vec::new()],
        };
        Atom::Scripts { base: vec![sign("∏")], below, above }
    }
}
