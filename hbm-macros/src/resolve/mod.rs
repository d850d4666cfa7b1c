//! Syntax to a model: finds what each name means, and which names are data.

mod choice;
mod declare;
mod expression;
mod index;
mod infer;
mod joint;
mod law;
mod line;
mod modifier;
mod names;
mod plates;
mod spelling;
mod vector;

use std::collections::{HashMap, HashSet};

use crate::errors::{Errors, Place};
use crate::model::{
    Argument, Column, ColumnId, ColumnKind, Index, Model, Node, NodeId, PlateId, Role, Variable,
    VariableId,
};
use crate::parse::ast::{Access, Expr, Law, Name, Program, StatementKind};
use declare::Declarations;
use infer::Inferred;
use line::{Line, is_vector};

/// Opaque constants: what a mistake leaves, and a censored value until it has a column.
const MISTAKE: Node = Node::Constant(usize::MAX);
const OWN_VALUE: Node = Node::Constant(usize::MAX - 1);

struct Resolver<'a> {
    declared: &'a Declarations<'a>,
    inferred: Inferred<'a>,
    errors: &'a mut Errors,
    model: Model,
    /// What each name defined so far stands for. None if its statement has a mistake.
    meanings: HashMap<&'a str, Option<Meaning>>,
    /// Unknown names that have had their error.
    reported: HashSet<String>,
    /// Whether a statement's own name now stands for its recorded value, as it does in censoring.
    reads_own_value: bool,
    /// How many elements of vectors have been written out.
    written_out: usize,
    /// The first statement or argument that was given up on.
    dropped: Option<Place>,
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
    let nests = |shape: Vec<_>| (1..=shape.len()).map(move |depth| shape[..depth].to_vec());
    let loops =
        declared.lines.iter().map(Line::shape).flat_map(nests).chain([Vec::new()]).collect();
    let missing = declared.missing.iter().map(|&name| name.clone()).collect();
    let model = Model {
        docs: program.docs.clone(),
        plates,
        loops,
        missing,
        has_data_line,
        roles_are_known: declared.complete,
        ..Model::default()
    };
    let mut resolver = Resolver {
        declared: &declared,
        inferred: infer::infer(&declared, &model.plates),
        errors,
        model,
        meanings: HashMap::new(),
        reported: HashSet::new(),
        reads_own_value: false,
        written_out: 0,
        dropped: None,
    };
    declared.lines.iter().for_each(|line| resolver.line(line));
    resolver.check_data_line();
    resolver.check_missing_line();
    // Most are given up on in silence because of another's error. None may vanish without one.
    if let Some(place) = resolver.dropped.filter(|_| resolver.errors.is_empty()) {
        resolver.errors.add(place, "the compiler cannot work out the plates of this");
    }
    resolver.model
}

impl<'a> Resolver<'a> {
    fn line(&mut self, line: &Line<'a>) {
        let meaning = match &line.statement.kind {
            StatementKind::Random(target, law) => self.random(line, target, law),
            StatementKind::Let(target, value) => self.binding(line, target, value),
            StatementKind::Factor(keyword, value) => {
                let term = self.argument(line, value);
                self.push(line, keyword, line.shape(), Role::Factor(term));
                None
            }
            _ => None,
        };
        if let Some(target) = line.statement.target() {
            self.meanings.entry(&target.name.text).or_insert(meaning);
            self.dropped = self.dropped.or(meaning.is_none().then_some(target.place));
        }
    }

    fn random(&mut self, line: &Line<'a>, target: &Access, law: &Law) -> Option<Meaning> {
        let (name, variable) = (&target.name, self.model.variables.len());
        let shape = self.shape_of(line, target);
        let is_observed = self.inferred.observed.contains(name.text.as_str());
        let mut law = self.distribution(line, target, law)?;
        let (shape, optional) = (shape?, self.declared.may_be_missing(name));
        if law.is_discrete() {
            self.model.dag.discrete.insert(variable);
        }
        if !is_observed {
            self.push(line, name, shape, Role::Latent(law));
            return Some(Meaning::Latent(variable));
        }
        let (column, kind) = (self.model.columns.len(), ColumnKind::Observed(variable));
        let docs = line.statement.docs.clone();
        self.model.columns.push(Column {
            name: name.clone(),
            docs,
            shape: shape.clone(),
            kind,
            optional,
        });
        let dag = &mut self.model.dag;
        let (own, value) = (dag.insert(OWN_VALUE), Node::Column(column, Index::own(shape.len())));
        let value = dag.insert(value);
        law.map_nodes(&mut |node| dag.replace(node, own, value));
        self.push(line, name, shape, Role::Observed(column, law));
        // To other statements, a value that may be missing may be a parameter.
        Some(if optional { Meaning::Latent(variable) } else { Meaning::Observed(column) })
    }

    fn binding(&mut self, line: &Line<'a>, target: &Access, value: &Expr) -> Option<Meaning> {
        if is_vector(target) && line.vector.is_none() {
            let message = "nothing gives this vector's length; in place of `[..]`, name its plate, \
                           as in `[k in 0..2]`";
            return (!self.is_obscured(&[value]))
                .then(|| self.errors.reject(target.place, message))?;
        }
        let value = self.argument(line, value);
        let shape = self.shape_of(line, target)?;
        if self.model.dag.has_parameter(value.node) {
            self.push(line, &target.name, shape, Role::Derived(value));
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
        self.dropped = self.dropped.or(node.is_none().then_some(expr.place));
        let node = node.unwrap_or_else(|| self.model.dag.insert(MISTAKE));
        Argument { node, place: expr.place }
    }

    fn push(&mut self, line: &Line<'a>, name: &Name, shape: Vec<PlateId>, role: Role) {
        let (name, docs) = (name.clone(), line.statement.docs.clone());
        self.model.variables.push(Variable { name, docs, shape, role });
    }
}

/// Every value, if none is missing. Unlike `collect`, it goes on, to report later mistakes too.
fn all<T>(values: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    values.collect::<Vec<_>>().into_iter().collect()
}
