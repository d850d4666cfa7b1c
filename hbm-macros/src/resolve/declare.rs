//! The first pass: finds every plate and definition, and flattens the loops.

use std::collections::HashMap;

use crate::errors::{Errors, Place};
use crate::model::{Plate, PlateId, PlateKind};
use crate::parse::ast::{
    Access, Expr, ExprKind, Law, Name, Program, Range, Statement, StatementKind,
};

pub struct Declarations<'a> {
    /// Each `~`, `let` and `factor`, in order.
    pub lines: Vec<Line<'a>>,
    pub definitions: HashMap<&'a str, Definition<'a>>,
    /// The names in the `data` line, if there is one.
    pub data: Option<Vec<&'a Name>>,
    /// False if a statement was lost to a mistake, so that an unknown name may be no new mistake.
    pub complete: bool,
}

/// A statement and the loops around it.
pub struct Line<'a> {
    pub statement: &'a Statement,
    pub loops: Vec<(&'a Name, PlateId)>,
    /// The plate that `[..]` runs along, which acts as one more loop.
    pub vector: Option<PlateId>,
}

pub struct Definition<'a> {
    pub statement: &'a Statement,
    /// None if a mistake has hidden it.
    pub shape: Option<Vec<PlateId>>,
}

impl Line<'_> {
    pub fn shape(&self) -> Vec<PlateId> {
        self.loops.iter().map(|&(_, plate)| plate).chain(self.vector).collect()
    }

    /// The depth and plate of the loop whose index is `name`.
    pub fn find_loop(&self, name: &Name) -> Option<(usize, PlateId)> {
        let depth = self.loops.iter().position(|(index, _)| index.text == name.text)?;
        Some((depth, self.loops[depth].1))
    }
}

struct Declarer<'a, 'e> {
    found: Declarations<'a>,
    plates: Vec<Plate>,
    loops: Vec<(&'a Name, PlateId)>,
    indices: Vec<&'a Name>,
    errors: &'e mut Errors,
}

pub fn declarations<'a>(
    program: &'a Program,
    errors: &mut Errors,
) -> (Declarations<'a>, Vec<Plate>) {
    let complete = errors.is_empty();
    let found = Declarations { lines: vec![], definitions: HashMap::new(), data: None, complete };
    let mut declarer = Declarer { found, plates: vec![], loops: vec![], indices: vec![], errors };
    for statement in &program.statements {
        if let StatementKind::Plate(name, labels) = &statement.kind {
            declarer.named_plate(name, labels);
        }
    }
    declarer.block(&program.statements);
    declarer.check_names_differ();
    (declarer.found, declarer.plates)
}

impl<'a> Declarer<'a, '_> {
    fn block(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Loop(index, range, body) => self.enter(index, range, body),
                StatementKind::Data(place, names) => {
                    self.require_top_level(*place, "a `data` line");
                    self.found.data.get_or_insert_default().extend(names);
                }
                StatementKind::Plate(name, _) => {
                    self.require_top_level(name.into(), "a `plate` line");
                }
                _ => self.line(statement),
            }
        }
    }

    fn require_top_level(&mut self, place: Place, what: &str) {
        if !self.loops.is_empty() {
            self.errors.add(place, format!("{what} goes outside every loop"));
        }
    }

    fn enter(&mut self, index: &'a Name, range: &Range, body: &'a [Statement]) {
        let plate = if self.loops.iter().any(|(outer, _)| outer.text == index.text) {
            self.errors.reject(index, format!("`{index}` is already the index of an outer loop"))
        } else {
            self.plate_of(range)
        };
        let Some(plate) = plate else {
            self.found.complete = false;
            return;
        };
        self.indices.push(index);
        self.loops.push((index, plate));
        self.block(body);
        self.loops.pop();
    }

    fn named_plate(&mut self, name: &Name, written: &[(String, proc_macro2::Span)]) {
        let mut labels = Vec::new();
        for (label, span) in written {
            if labels.contains(label) {
                self.errors.add(*span, format!("`{name}` already has the label {label:?}"));
            }
            labels.push(label.clone());
        }
        if labels.is_empty() {
            self.errors.add(name, format!("`{name}` needs at least one label"));
        } else if self.find_plate(&name.text).is_some() {
            self.errors.add(name, format!("the plate `{name}` is declared twice"));
        } else {
            let kind = PlateKind::Fixed { first: 0, size: labels.len(), labels };
            self.intern(name.text.clone(), name.into(), kind);
        }
    }

    fn plate_of(&mut self, range: &Range) -> Option<PlateId> {
        match *range {
            Range::Named(ref name) => self
                .find_plate(&name.text)
                .filter(|&plate| self.plates[plate].has_labels())
                .or_else(|| self.intern(name.text.clone(), name.into(), PlateKind::Labelled)),
            Range::Fixed { first, size, place } => {
                let name = if first == 0 { format!("0..{size}") } else { format!("1..={size}") };
                self.intern(name, place, PlateKind::Fixed { first, size, labels: Vec::new() })
            }
            Range::Numbered { first, ref size } if size.subscripts.is_empty() => {
                self.intern(size.name.text.clone(), size.place, PlateKind::Numbered { first })
            }
            Range::Numbered { first, ref size } => {
                if !self.has_loop_indices(&size.subscripts) {
                    let expected = self.with_loop_indices(&size.name);
                    let message = format!(
                        "a plate's size takes the index of each loop around it: write `{expected}`"
                    );
                    return self.errors.reject(size.place, message);
                }
                let within = self.loops.iter().map(|&(_, plate)| plate).collect();
                self.intern(size.name.text.clone(), size.place, PlateKind::Ragged { first, within })
            }
        }
    }

    fn find_plate(&self, name: &str) -> Option<PlateId> {
        self.plates.iter().position(|plate| plate.name == name)
    }

    fn intern(&mut self, name: String, place: Place, kind: PlateKind) -> Option<PlateId> {
        match self.find_plate(&name) {
            Some(plate) if self.plates[plate].kind == kind => Some(plate),
            Some(_) => self.errors.reject(
                place,
                format!(
                    "the plate `{name}` is written another way above; two loops over one name are \
                     one plate, so write them alike"
                ),
            ),
            None => {
                self.plates.push(Plate { name, place, kind });
                Some(self.plates.len() - 1)
            }
        }
    }

    fn line(&mut self, statement: &'a Statement) {
        let mut line = Line { statement, loops: self.loops.clone(), vector: None };
        let shape = match &statement.kind {
            StatementKind::Random(target, law) if law.path.is_ident("MvNormal") => {
                line.vector = self.vector_plate(law);
                self.check_target(target, true).and(line.vector).map(|_| line.shape())
            }
            // The `MvNormal` that uses it gives it its shape.
            StatementKind::Random(_, law) if law.path.is_ident("Lkj") => None,
            // The law may be an unbuilt vector-valued one, which is reported with it.
            StatementKind::Random(target, _) if is_vector(target) => None,
            StatementKind::Random(target, _) | StatementKind::Let(target, _) => {
                self.check_target(target, false).map(|()| line.shape())
            }
            _ => None,
        };
        if let Some(Access { name, .. }) = statement.target() {
            if self.found.definitions.contains_key(name.text.as_str()) {
                self.errors.add(name, format!("`{name}` is defined twice"));
            } else {
                self.found.definitions.insert(&name.text, Definition { statement, shape });
            }
        }
        self.found.lines.push(line);
    }

    /// The fixed plate of an `MvNormal`'s vector arguments, which also shapes its correlation.
    fn vector_plate(&mut self, law: &Law) -> Option<PlateId> {
        let [mean, sd, correlation] = &law.arguments[..] else { return None };
        let definitions = &mut self.found.definitions;
        let mut accesses = [mean, sd].into_iter().flat_map(Expr::accesses);
        let plate = accesses.find_map(|access| {
            let shape = definitions.get(access.name.text.as_str())?.shape.as_ref()?;
            let open = is_vector(access) || access.subscripts.len() + 1 == shape.len();
            shape.last().copied().filter(|&p| open && self.plates[p].fixed_size().is_some())
        })?;
        let matrix = correlation.as_name().and_then(|name| definitions.get_mut(name.text.as_str()));
        if let Some(matrix) = matrix.filter(|matrix| is_lkj(matrix.statement)) {
            matrix.shape.get_or_insert(vec![plate; 2]);
        }
        Some(plate)
    }

    fn check_target(&mut self, target: &Access, vector: bool) -> Option<()> {
        let indexed = target.subscripts.len() - usize::from(is_vector(target));
        if is_vector(target) == vector && self.has_loop_indices(&target.subscripts[..indexed]) {
            return Some(());
        }
        let expected = self.with_loop_indices(&target.name) + if vector { "[..]" } else { "" };
        let reason = match (vector, self.loops.is_empty()) {
            (true, _) => "`MvNormal` defines a whole vector",
            (false, true) => "there is no loop around this statement",
            (false, false) => "a statement takes the index of each loop around it, in order",
        };
        self.errors.reject(target.place, format!("{reason}: write `{expected}`"))
    }

    fn has_loop_indices(&self, subscripts: &[Expr]) -> bool {
        let written = subscripts.iter().map(|subscript| subscript.as_name().map(|name| &name.text));
        written.eq(self.loops.iter().map(|(index, _)| Some(&index.text)))
    }

    fn with_loop_indices(&self, name: &Name) -> String {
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

pub fn is_vector(access: &Access) -> bool {
    access.subscripts.last().is_some_and(|last| matches!(last.kind, ExprKind::All))
}

pub fn is_lkj(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Random(_, law) if law.path.is_ident("Lkj"))
}
