//! The statements that the runtime sees: one for each case, on the subset of rows that it has.

use std::collections::{BTreeSet, HashMap};

use super::cases::{Case, both};
use super::subsets::{Computed, Source, Subset};
use super::{Cases, fuse};
use crate::model::{ColumnId, Dag, Index, Law, Model, Node, NodeId, PlateId, Role, VariableId};

#[derive(Default)]
pub struct Graph {
    /// Its `Latent` nodes name positions in `statements`.
    pub dag: Dag,
    /// The plates after the model's own.
    pub subsets: Vec<Subset>,
    /// The columns after the model's own.
    pub computed: Vec<Computed>,
    pub statements: Vec<Statement>,
    /// The subset of each optional observation's missing rows.
    pub missing: HashMap<VariableId, PlateId>,
}

pub struct Statement {
    /// The user's statement that it is all or part of.
    pub variable: VariableId,
    pub shape: Vec<PlateId>,
    pub kind: Kind,
}

pub enum Kind {
    Latent(Law),
    Observed(ColumnId, Law),
    Predicted(Law),
    Derived(NodeId),
    Factor(NodeId),
}

pub(super) struct Builder<'a> {
    pub model: &'a Model,
    pub graph: Graph,
    /// The variables that some statement reads.
    read: BTreeSet<VariableId>,
    /// The value of each of those, at its own row.
    values: HashMap<VariableId, NodeId>,
}

impl Graph {
    pub fn of(model: &Model, cases: &[Cases]) -> Self {
        let nodes = model.dag.walk(model.variables.iter().flat_map(|variable| variable.roots()));
        let read = nodes.into_iter().filter_map(|node| match model.dag[node] {
            Node::Latent(variable, _) => Some(variable),
            _ => None,
        });
        let mut builder =
            Builder { model, graph: Self::default(), read: read.collect(), values: HashMap::new() };
        cases.iter().enumerate().for_each(|(id, cases)| builder.variable(id, cases));
        builder.graph.without_unused_nodes()
    }

    /// The statements that hold a variable's values in a draw.
    pub fn pieces(&self, variable: VariableId) -> Vec<usize> {
        let is_piece = |Statement { variable: whole, kind, .. }: &Statement| {
            *whole == variable && !matches!(kind, Kind::Observed(..) | Kind::Factor(_))
        };
        (0..self.statements.len()).filter(|&id| is_piece(&self.statements[id])).collect()
    }

    fn without_unused_nodes(mut self) -> Self {
        let roots = self.statements.iter().flat_map(Statement::roots);
        let ids =
            self.dag.retain(roots.chain(self.subsets.iter().map(|subset| subset.when)).collect());
        self.subsets.iter_mut().for_each(|subset| subset.when = ids[&subset.when]);
        for statement in &mut self.statements {
            match &mut statement.kind {
                Kind::Latent(law) | Kind::Observed(_, law) | Kind::Predicted(law) => {
                    law.map_nodes(&mut |node| ids[&node]);
                }
                Kind::Derived(node) | Kind::Factor(node) => *node = ids[node],
            }
        }
        self
    }
}

impl Statement {
    pub fn roots(&self) -> Vec<NodeId> {
        match &self.kind {
            Kind::Latent(law) | Kind::Observed(_, law) | Kind::Predicted(law) => law.nodes(),
            &(Kind::Derived(node) | Kind::Factor(node)) => vec![node],
        }
    }
}

impl Builder<'_> {
    fn variable(&mut self, id: VariableId, cases: &Cases) {
        let variable = &self.model.variables[id];
        let kind = match variable.role {
            Role::Derived(value) => Kind::Derived(self.translate(value.node)),
            Role::Factor(value) => Kind::Factor(self.translate(value.node)),
            Role::Latent(_) => return self.unknown(id, None, &cases.drawn),
            Role::Observed(column, _) => return self.observed(id, column, cases),
        };
        self.graph.statements.push(Statement { variable: id, shape: variable.shape.clone(), kind });
    }

    fn observed(&mut self, id: VariableId, column: ColumnId, cases: &Cases) {
        let own = Index::own(self.model.columns[column].shape.len());
        let missing = self.model.columns[column].optional.then(|| {
            let flags = self.column(Source::Missing(column), None);
            self.graph.dag.insert(Node::Column(flags, own.clone()))
        });
        if let Some(missing) = missing {
            let rows = self.subset(id, missing);
            self.graph.missing.insert(id, rows);
            self.unknown(id, Some(missing), &cases.drawn);
            if let Some(&imputed) = self.values.get(&id) {
                let given = self.column_value(column, own);
                self.values.insert(id, self.graph.dag.apply("If", &[missing, imputed, given]));
            }
        }
        let present = missing.map(|missing| self.graph.dag.apply("Not", &[missing]));
        for case in &cases.recorded {
            let (rows, mut law) = self.piece(id, present, case);
            if let Some(depth) = self.model.variables[id].shape.len().checked_sub(1) {
                fuse::add_log_weight(&self.graph.dag, &mut law, &Index::Loop(depth));
            }
            let column =
                rows.map_or(column, |rows| self.column(Source::Picked(column), Some(rows)));
            self.push(id, rows, Kind::Observed(column, law));
        }
    }

    /// The rows of a variable that have no data, which are those where `only` holds, or all.
    fn unknown(&mut self, id: VariableId, only: Option<NodeId>, cases: &[Case]) {
        let (variable, is_read) = (&self.model.variables[id], self.read.contains(&id));
        let mut value = None;
        for case in cases {
            let (rows, law) = self.piece(id, only, case);
            let piece = self.graph.statements.len();
            if law.is_discrete() {
                self.graph.dag.discrete.insert(piece);
            }
            let is_latent = is_read || variable.is_latent();
            self.push(id, rows, if is_latent { Kind::Latent(law) } else { Kind::Predicted(law) });
            if !is_read {
                continue;
            }
            let mut indices = Index::own(variable.shape.len());
            if rows.is_some() {
                indices = vec![Index::Factor(self.column(Source::Rank, rows), indices)];
            }
            let own = self.graph.dag.insert(Node::Latent(piece, indices));
            value = Some(match (value, case.when.map(|when| self.translate(when))) {
                (Some(others), Some(when)) => self.graph.dag.apply("If", &[when, own, others]),
                _ => own,
            });
        }
        self.values.extend(value.map(|value| (id, value)));
    }

    /// The subset where `only` and a case hold, unless that is every row, and the case's law there.
    fn piece(
        &mut self,
        id: VariableId,
        only: Option<NodeId>,
        case: &Case,
    ) -> (Option<PlateId>, Law) {
        let when = case.when.map(|when| self.translate(when));
        let rows = both(&mut self.graph.dag, only, when).map(|when| self.subset(id, when));
        let mut law = case.law.clone();
        law.map_nodes(&mut |node| {
            let node = self.translate(node);
            rows.map_or(node, |rows| self.restrict(node, rows))
        });
        (rows, law)
    }

    fn push(&mut self, variable: VariableId, rows: Option<PlateId>, kind: Kind) {
        let shape = rows.map_or(self.model.variables[variable].shape.clone(), |rows| vec![rows]);
        self.graph.statements.push(Statement { variable, shape, kind });
    }

    /// A node of the model, as a node of the graph.
    fn translate(&mut self, root: NodeId) -> NodeId {
        let mut copies = HashMap::new();
        for node in self.model.dag.walk([root]) {
            let copy = match self.model.dag[node].map(|operand| copies[&operand], Index::clone) {
                Node::Latent(variable, at) => {
                    self.graph.dag.substitute(self.values[&variable], &at)
                }
                Node::Column(column, at) => self.column_value(column, at),
                other => self.graph.dag.insert(other),
            };
            copies.insert(node, copy);
        }
        copies[&root]
    }

    /// A category that is given by its label is read as its member's number.
    fn column_value(&mut self, column: ColumnId, at: Vec<Index>) -> NodeId {
        self.graph.dag.insert(match self.model.factor_plate(column) {
            Some(plate) => Node::Number(plate, vec![Index::Factor(column, at)]),
            None => Node::Column(column, at),
        })
    }
}
