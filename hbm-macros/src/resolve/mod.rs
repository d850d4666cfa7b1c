//! Syntax to a model: finds what each name means, and which names are data.

mod declare;
mod expression;
mod index;
mod infer;
mod law;
mod names;
mod spelling;

use std::collections::{HashMap, HashSet};

use crate::errors::Errors;
use crate::model::{
    Argument, Column, ColumnId, ColumnKind, Model, Node, NodeId, PlateId, Role, Variable,
    VariableId,
};
use crate::parse::ast::{Access, Expr, Law, Name, Program, StatementKind};
use declare::{Declarations, Line};
use infer::Inferred;

struct Resolver<'a> {
    declared: &'a Declarations<'a>,
    inferred: Inferred<'a>,
    errors: &'a mut Errors,
    model: Model,
    /// What each name defined so far stands for. None if its statement has a mistake.
    meanings: HashMap<&'a str, Option<Meaning>>,
    /// Unknown names that have had their error.
    reported: HashSet<String>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Latent(VariableId),
    Observed(ColumnId),
    Let(NodeId),
}

/// The model. If there are errors, it is only fit for finding more.
pub fn model(program: &Program, errors: &mut Errors) -> Model {
    let (declared, plates) = declare::declarations(program, errors);
    let has_data_line = declared.data.is_some();
    let around = |line: &Line| line.loops.iter().map(|&(_, plate)| plate).collect();
    let loops = declared.lines.iter().map(around).chain([Vec::new()]).collect();
    let model =
        Model { docs: program.docs.clone(), plates, loops, has_data_line, ..Model::default() };
    let mut resolver = Resolver {
        declared: &declared,
        inferred: infer::infer(&declared, &model.plates),
        errors,
        model,
        meanings: HashMap::new(),
        reported: HashSet::new(),
    };
    declared.lines.iter().for_each(|line| resolver.line(line));
    resolver.check_data_line();
    resolver.model
}

impl<'a> Resolver<'a> {
    fn line(&mut self, line: &Line<'a>) {
        let meaning = match &line.statement.kind {
            StatementKind::Random(target, law) => self.random(line, target, law),
            StatementKind::Let(target, value) => self.binding(line, target, value),
            StatementKind::Factor(keyword, value) => {
                let term = self.argument(line, value);
                self.push(line, keyword, line.shape(), Role::Factor, vec![term]);
                None
            }
            _ => None,
        };
        if let Some(target) = line.statement.target() {
            self.meanings.entry(&target.name.text).or_insert(meaning);
        }
    }

    fn random(&mut self, line: &Line<'a>, target: &Access, law: &Law) -> Option<Meaning> {
        let (law, arguments) = self.law(line, target, law)?;
        let shape = self.shape_of(line, target)?;
        let (name, variable) = (&target.name, self.model.variables.len());
        if !self.inferred.observed.contains(name.text.as_str()) {
            self.push(line, name, shape, Role::Latent(law), arguments);
            return Some(Meaning::Latent(variable));
        }
        let column = self.model.columns.len();
        self.model.columns.push(Column {
            name: name.clone(),
            docs: line.statement.docs.clone(),
            shape: shape.clone(),
            kind: ColumnKind::Observed(variable),
        });
        self.push(line, name, shape, Role::Observed(column, law), arguments);
        Some(Meaning::Observed(column))
    }

    fn binding(&mut self, line: &Line<'a>, target: &Access, value: &Expr) -> Option<Meaning> {
        let value = self.argument(line, value);
        let shape = self.shape_of(line, target)?;
        if self.model.dag.has_parameter(value.node) {
            self.push(line, &target.name, shape, Role::Derived, vec![value]);
        }
        Some(Meaning::Let(value.node))
    }

    /// None unless `line` is the target's one valid definition.
    fn shape_of(&self, line: &Line<'a>, target: &Access) -> Option<Vec<PlateId>> {
        let definition = self.declared.definitions.get(target.name.text.as_str())?;
        definition.shape.clone().filter(|_| std::ptr::eq(definition.statement, line.statement))
    }

    /// A mistake leaves an opaque constant, so that the rest of its statement is still checked.
    fn argument(&mut self, line: &Line<'a>, expr: &Expr) -> Argument {
        let node = self.expression(line, expr);
        let node = node.unwrap_or_else(|| self.model.dag.insert(Node::Constant(usize::MAX)));
        Argument { node, place: expr.place }
    }

    fn push(
        &mut self,
        line: &Line<'a>,
        name: &Name,
        shape: Vec<PlateId>,
        role: Role,
        arguments: Vec<Argument>,
    ) {
        let (name, docs) = (name.clone(), line.statement.docs.clone());
        self.model.variables.push(Variable { name, docs, shape, role, arguments });
    }
}

/// Every value, if none is missing. Unlike `collect`, it goes on, to report later mistakes too.
fn all<T>(values: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    values.collect::<Vec<_>>().into_iter().collect()
}
