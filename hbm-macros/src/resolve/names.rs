//! What a name in an expression stands for.

use super::line::Line;
use super::spelling::{is_slip, suggestion};
use super::{Meaning, OWN_VALUE, Resolver};
use crate::model::{Column, ColumnId, ColumnKind, Index, Node, NodeId, PlateId, PlateKind};
use crate::parse::ast::{Access, Name, StatementKind};

/// Limits on what substituting `let`s may produce, which can grow exponentially.
const MAX_NODES: usize = 100_000;
const MAX_FACTOR_DEPTH: usize = 12;

impl<'a> Resolver<'a> {
    pub(super) fn read(&mut self, line: &Line<'a>, access: &Access) -> Option<NodeId> {
        let name = &access.name;
        if let Some(selector) = self.selector(line, access) {
            return self.choose(line, access, selector);
        }
        let node = if let Some((index, plate)) = line.find_loop(name) {
            self.indices(line, access, &[])?;
            if self.model.plates[plate].has_labels() {
                let plate = &self.model.plates[plate].name;
                let message = format!("`{name}` is a label of `{plate}`, not a number");
                return self.errors.reject(name, message);
            }
            return Some(self.number(plate, index));
        } else if self.declared.definitions.contains_key(name.text.as_str()) {
            return self.variable(line, access);
        } else if let Some(plate) = self.find_plate(name) {
            self.size(line, access, plate)?
        } else {
            let (column, indices) = self.column(line, access, ColumnKind::Real)?;
            Node::Column(column, indices)
        };
        Some(self.model.dag.insert(node))
    }

    /// The number of the member that `index` picks.
    pub(super) fn number(&mut self, plate: PlateId, index: Index) -> NodeId {
        match index {
            Index::At(at) => self.model.dag.literal((self.model.plates[plate].first() + at) as f64),
            _ => self.model.dag.insert(Node::Number(plate, vec![index])),
        }
    }

    pub(super) fn find_plate(&self, name: &Name) -> Option<PlateId> {
        self.model.plates.iter().position(|plate| plate.name == name.text && !plate.hidden)
    }

    pub(super) fn find_column(&self, name: &Name) -> Option<ColumnId> {
        self.model.columns.iter().position(|column| column.name.text == name.text)
    }

    /// What a defined name stands for, if its definition comes before `line` and has no mistake.
    pub(super) fn meaning(&mut self, line: &Line<'a>, name: &Name) -> Option<Meaning> {
        if let Some(&meaning) = self.meanings.get(name.text.as_str()) {
            return meaning;
        }
        let message = match line.statement.target() {
            Some(target) if target.name.text == name.text => format!(
                "`{name}` is used in its own definition, but can depend only on what is above it"
            ),
            _ => format!("`{name}` is used before it is defined; move its statement up"),
        };
        self.model.roles_are_known = false;
        self.errors.reject(name, message)
    }

    fn variable(&mut self, line: &Line<'a>, access: &Access) -> Option<NodeId> {
        let shape = self.declared.definitions[access.name.text.as_str()].shape.as_ref()?;
        let indices = self.indices(line, access, &known(shape))?;
        let is_own = line.statement.target().is_some_and(|own| own.name.text == access.name.text);
        if self.reads_own_value && is_own && indices == Index::own(shape.len()) {
            return Some(self.model.dag.insert(OWN_VALUE));
        }
        let node = match self.meaning(line, &access.name)? {
            Meaning::Latent(variable) => Node::Latent(variable, indices),
            Meaning::Observed(column) => Node::Column(column, indices),
            Meaning::Let(value) => return self.substitute(access, value, &indices),
        };
        Some(self.model.dag.insert(node))
    }

    fn substitute(&mut self, access: &Access, value: NodeId, indices: &[Index]) -> Option<NodeId> {
        let dag = &mut self.model.dag;
        let node = (dag.nodes().len() <= MAX_NODES).then(|| dag.substitute(value, indices));
        let is_deep =
            |&node: &NodeId| dag[node].indices().iter().any(|i| i.height() > MAX_FACTOR_DEPTH);
        if node.is_none() || dag.walk(node).iter().any(is_deep) {
            let message = format!("`{}` expands to too large an expression", access.name);
            return self.errors.reject(access.place, message);
        }
        node
    }

    fn size(&mut self, line: &Line<'a>, access: &Access, plate: PlateId) -> Option<Node> {
        let name = &access.name;
        let within = match &self.model.plates[plate].kind {
            PlateKind::Ragged { within, .. } => known(within),
            PlateKind::Labelled => {
                let message = format!(
                    "`{name}` holds a plate's labels, which are not numbers; use it as an index, as \
                     in `a[{name}[i]]`, or give the numbers a column of another name"
                );
                return self.errors.reject(access.place, message);
            }
            _ => Vec::new(),
        };
        let indices = self.indices(line, access, &within)?;
        Some(match self.model.plates[plate].fixed_size() {
            Some(size) => Node::Literal((size as f64).to_bits()),
            None => Node::Size(plate, indices),
        })
    }

    /// Reads a name that is never defined, as a number or as a factor.
    pub(super) fn column(
        &mut self,
        line: &Line<'a>,
        access: &Access,
        kind: ColumnKind,
    ) -> Option<(ColumnId, Vec<Index>)> {
        let name = &access.name;
        self.admit(name, kind)?;
        let plates = self.inferred.shapes.get(name.text.as_str()).cloned().unwrap_or_default();
        let indices = self.indices(line, access, &plates)?;
        let (known, optional) = (self.find_column(name), self.declared.may_be_missing(name));
        let columns = &mut self.model.columns;
        let column = known.unwrap_or_else(|| {
            let shape = plates.into_iter().flatten().collect();
            columns.push(Column { name: name.clone(), docs: Vec::new(), shape, kind, optional });
            columns.len() - 1
        });
        if columns[column].shape.iter().any(|&plate| self.model.plates[plate].hidden) {
            let message =
                format!("`{name}` holds the edges of an `Icar`, and can have no other use");
            return self.errors.reject(name, message);
        }
        if columns[column].kind != kind {
            let message = format!(
                "`{name}` is used both as an index and as a number; give each its own column"
            );
            return self.errors.reject(name, message);
        }
        Some((column, indices))
    }

    /// Lets an undefined name be data, unless it looks like a mistake.
    fn admit(&mut self, name: &Name, kind: ColumnKind) -> Option<()> {
        let declared = self.declared;
        if declared.may_have_lost(name) || self.reported.contains(&name.text) {
            return None;
        }
        self.require_known(name, kind).filter(|()| declared.complete)
    }

    fn require_known(&mut self, name: &Name, kind: ColumnKind) -> Option<()> {
        let lines = &self.declared.lines;
        let targets = lines.iter().filter_map(|line| line.statement.target());
        let mut defined = targets.map(|target| target.name.text.as_str());
        let is_index = |line: &Line| line.find_loop(name).is_some();
        let message = match &self.declared.data {
            _ if self.find_plate(name).is_some() || self.declared.may_be_missing(name) => {
                return Some(());
            }
            Some(listed) if listed.iter().any(|data| data.text == name.text) => return Some(()),
            Some(_) if matches!(kind, ColumnKind::Factor(_)) => return Some(()),
            _ if !self.inferred.shapes.contains_key(name.text.as_str())
                && lines.iter().any(is_index) =>
            {
                format!("`{name}` is a loop's index, but this statement is outside that loop")
            }
            Some(listed) => {
                let known = defined.chain(listed.iter().map(|data| data.text.as_str()));
                let unknown = format!("`{name}` is not defined, and is not in the `data` line");
                match suggestion(&name.text, known) {
                    Some(meant) => format!("{unknown}; did you mean `{meant}`?"),
                    None => unknown,
                }
            }
            None => match defined.find(|defined| is_slip(&name.text, defined)) {
                Some(meant) => format!(
                    "`{name}` is not defined; did you mean `{meant}`? If `{name}` is data, list \
                     all the data in a line such as `data y, {name};`"
                ),
                None => return Some(()),
            },
        };
        self.reported.insert(name.text.clone());
        self.model.roles_are_known = false;
        self.errors.reject(name, message)
    }

    pub(super) fn check_missing_line(&mut self) {
        for &name in &self.declared.missing {
            let column = self.find_column(name).map(|column| &self.model.columns[column]);
            if column.is_some_and(|column| matches!(column.kind, ColumnKind::Factor(_))) {
                let message = format!(
                    "`{name}` is an index, which cannot be missing; give it a label for unknown \
                     members, or a distribution: `{name}[i] ~ Categorical(p);`"
                );
                self.errors.add(name, message);
            }
        }
    }

    /// Each name in the `data` and `missing` lines is data.
    pub(super) fn check_data_line(&mut self) {
        let declared = self.declared;
        let read = || declared.lines.iter().flat_map(|line| line.statement.reads());
        for &name in declared.data.iter().flatten().chain(&declared.missing) {
            let definition = declared.definitions.get(name.text.as_str());
            let is_used = read().any(|access| access.name.text == name.text);
            match definition.map(|definition| &definition.statement.kind) {
                Some(StatementKind::Let(..)) => {
                    self.errors
                        .add(name, format!("`{name}` is defined by `let`, so it is not data"));
                }
                // After an unknown name, this one may be the other spelling of that same mistake.
                None if !is_used
                    && self.find_plate(name).is_none()
                    && declared.complete
                    && self.reported.is_empty() =>
                {
                    self.errors.add(name, format!("the model never uses `{name}`"));
                }
                _ => {}
            }
        }
    }
}

fn known(shape: &[PlateId]) -> Vec<Option<PlateId>> {
    shape.iter().copied().map(Some).collect()
}
