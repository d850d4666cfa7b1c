//! The first pass: finds every plate and definition, and flattens the loops.

use std::collections::{HashMap, HashSet};

use super::line::{Line, correlation_of, is_lkj, is_vector, joint_name, open_plate};
use crate::errors::{Errors, Place};
use crate::model::{Index, Plate, PlateId};
use crate::parse::ast::{Access, Expr, ExprKind, Name, Program, Range, Statement, StatementKind};

#[derive(Default)]
pub struct Declarations<'a> {
    /// Each `~`, `let` and `factor`, in order.
    pub lines: Vec<Line<'a>>,
    pub definitions: HashMap<&'a str, Definition<'a>>,
    /// The names in the `data` line, if there is one.
    pub data: Option<Vec<&'a Name>>,
    /// The names in the `missing` line.
    pub missing: Vec<&'a Name>,
    /// False if a statement was lost to a mistake, so that an unknown name may be no new mistake.
    pub complete: bool,
    /// The words of the statements that were lost, or None if they are not all known.
    lost: Option<&'a HashSet<String>>,
}

pub struct Definition<'a> {
    pub statement: &'a Statement,
    /// None if a mistake has hidden it.
    pub shape: Option<Vec<PlateId>>,
}

impl Declarations<'_> {
    pub fn defines(&self, name: &Name) -> bool {
        self.definitions.contains_key(name.text.as_str())
    }

    /// Whether a statement with a mistake may have defined `name`, or listed it as data.
    pub fn may_have_lost(&self, name: &Name) -> bool {
        self.lost.is_none_or(|words| words.contains(&name.text))
    }

    pub fn may_be_missing(&self, name: &Name) -> bool {
        self.missing.iter().any(|listed| listed.text == name.text)
    }

    pub fn shape_of(&self, name: &str) -> Option<Vec<Option<PlateId>>> {
        Some(self.definitions.get(name)?.shape.as_ref()?.iter().copied().map(Some).collect())
    }
}

pub(super) struct Declarer<'a, 'e> {
    pub found: Declarations<'a>,
    pub plates: Vec<Plate>,
    pub loops: Vec<(&'a Name, PlateId)>,
    indices: Vec<&'a Name>,
    pub errors: &'e mut Errors,
}

pub fn declarations<'a>(
    program: &'a Program,
    errors: &mut Errors,
) -> (Declarations<'a>, Vec<Plate>) {
    let found = Declarations {
        complete: errors.is_empty(),
        lost: Some(&program.lost),
        ..Declarations::default()
    };
    let mut declarer = Declarer { found, plates: vec![], loops: vec![], indices: vec![], errors };
    for statement in &program.statements {
        if let StatementKind::Plate(name, members) = &statement.kind {
            declarer.named_plate(name, members);
        }
    }
    declarer.block(&program.statements);
    declarer.check_names_differ();
    (declarer.found, declarer.plates)
}

impl<'a> Declarer<'a, '_> {
    fn block(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            let depth = self.loops.len();
            match &statement.kind {
                StatementKind::Loop(index, range, body) => {
                    if self.enter(index, range).is_some() {
                        self.block(body);
                    }
                }
                StatementKind::Data(place, names) => {
                    self.require_top_level(*place, "a `data` line");
                    self.found.data.get_or_insert_default().extend(names);
                }
                StatementKind::Missing(place, names) => {
                    self.require_top_level(*place, "a `missing` line");
                    self.found.missing.extend(names);
                }
                StatementKind::Plate(name, _) => {
                    self.require_top_level(name.into(), "a `plate` line");
                }
                _ => self.line(statement),
            }
            self.loops.truncate(depth);
        }
    }

    fn require_top_level(&mut self, place: Place, what: &str) {
        if !self.loops.is_empty() {
            self.errors.add(place, format!("{what} goes outside every loop"));
        }
    }

    fn enter(&mut self, index: &'a Name, range: &Range) -> Option<()> {
        let plate = if self.loops.iter().any(|(outer, _)| outer.text == index.text) {
            self.errors.reject(index, format!("`{index}` is already the index of an outer loop"))
        } else {
            self.plate_of(range)
        };
        if plate.is_none() {
            (self.found.complete, self.found.lost) = (false, None);
        }
        self.loops.push((index, plate?));
        self.indices.push(index);
        Some(())
    }

    fn line(&mut self, statement: &'a Statement) {
        let Some(target) = statement.target() else {
            return self.found.lines.push(Line::new(statement, self.loops.clone()));
        };
        // The `MvNormal` that uses a correlation matrix gives it its shape.
        let is_shaped = !is_lkj(statement) && self.check_target(statement, target).is_some();
        let line = self.bind(statement, target);
        let is_open = |line: &&Line| is_vector(target) == line.vector.is_some();
        let shape = line.as_ref().filter(is_open).filter(|_| is_shaped).map(Line::shape);
        let name = &target.name;
        if self.found.defines(name) {
            self.errors.add(name, format!("`{name}` is defined twice"));
        } else {
            self.found.definitions.insert(&name.text, Definition { statement, shape });
        }
        self.found.lines.extend(line);
    }

    /// The statement, inside the plates that its subscripts add to the loops around it.
    fn bind(&mut self, statement: &'a Statement, target: &'a Access) -> Option<Line<'a>> {
        let outer = self.loops.len();
        for subscript in &target.subscripts {
            if let ExprKind::Binder(index, range) = &subscript.kind {
                self.enter(index, range)?;
            }
        }
        let mut line = Line::new(statement, self.loops.clone());
        let is_joint = statement.law().and_then(joint_name).is_some();
        if is_vector(target) || (is_joint && self.loops.len() == outer) {
            let exprs = match &statement.kind {
                StatementKind::Random(_, law) if is_joint => law.expressions(),
                StatementKind::Let(_, value) => vec![value],
                _ => Vec::new(),
            };
            line.vector = open_plate(&exprs, &|name| self.found.shape_of(name));
        }
        let shape = line.shape();
        line.open = shape[outer..].last().map(|&plate| (plate, Index::Loop(shape.len() - 1)));
        let matrix = correlation_of(statement).map(|name| name.text.as_str());
        let matrix = matrix.and_then(|name| self.found.definitions.get_mut(name));
        if let (Some(matrix), Some(plate)) = (matrix, line.open_plate())
            && is_lkj(matrix.statement)
        {
            matrix.shape.get_or_insert(vec![plate; 2]);
        }
        Some(line)
    }

    fn check_target(&mut self, statement: &Statement, target: &Access) -> Option<()> {
        let is_binder = |subscript: &&Expr| matches!(subscript.kind, ExprKind::Binder(..));
        let named = &target.subscripts[..target.subscripts.len() - usize::from(is_vector(target))];
        let indexed = &named[..named.len() - named.iter().rev().take_while(is_binder).count()];
        let is_whole = indexed.len() < target.subscripts.len();
        let joint = statement.law().and_then(joint_name);
        if self.has_loop_indices(indexed) && (is_whole || joint.is_none()) {
            return Some(());
        }
        let (name, expected) = (&target.name, self.with_loop_indices(&target.name));
        let message = match joint {
            Some(joint) if !is_whole => format!(
                "`{joint}` defines a whole vector, so its last subscript names the vector's plate, \
                 in place of a loop: `{name}[k in term]`, or `{name}[j][k in term]` for one in each j"
            ),
            _ => {
                let reason = if self.loops.is_empty() {
                    "there is no loop around this statement"
                } else {
                    "a statement takes the index of each loop around it, in order"
                };
                format!("{reason}: write `{expected}{}`", if is_whole { "[k in …]" } else { "" })
            }
        };
        self.errors.reject(target.place, message)
    }

    pub(super) fn has_loop_indices(&self, subscripts: &[Expr]) -> bool {
        let written = subscripts.iter().map(|subscript| subscript.as_name().map(|name| &name.text));
        written.eq(self.loops.iter().map(|(index, _)| Some(&index.text)))
    }

    pub(super) fn with_loop_indices(&self, name: &Name) -> String {
        self.loops.iter().fold(name.text.clone(), |text, (index, _)| format!("{text}[{index}]"))
    }

    fn check_names_differ(&mut self) {
        let is_defined = |name: &str| self.found.definitions.contains_key(name);
        for Plate { name, place, .. } in self.plates.iter().filter(|plate| is_defined(&plate.name))
        {
            self.errors.add(*place, format!("`{name}` names both a plate and a variable"));
        }
        for &index in self.indices.iter().filter(|index| is_defined(&index.text)) {
            self.errors.add(index, format!("`{index}` names both a loop's index and a variable"));
        }
    }
}
