//! Groups statements into kernels: a prior and a likelihood for each nest of loops.

use super::{
    Datum, Field, Group, Index, Joint, Model, PlateId, Reach, Read, Role, Variable, VariableId,
};

/// The longest vector that is an array in a struct, and so is copied on the stack.
pub const MAX_AXIS: usize = 256;

pub struct Kernels<'a> {
    pub(super) model: &'a Model,
    /// Whether each plate is a vector axis, whose variables are arrays in the enclosing struct.
    axes: Vec<bool>,
    sides: Vec<Option<Side>>,
    /// The hyperprior, and then the others in order of their first statements.
    pub all: Vec<Kernel<'a>>,
}

#[derive(Clone)]
pub struct Kernel<'a> {
    pub side: Side,
    /// The plates of the struct that it draws, without vector axes.
    pub nest: &'a [PlateId],
    pub statements: Vec<VariableId>,
    /// The fields on its plate, which a prior takes from its source and passes on to its target.
    pub carried: Vec<VariableId>,
    /// The structs in its source: the hyperparameters first, and its own group last.
    pub sources: Vec<Group<'a>>,
    /// The data that it reads.
    pub covariates: Vec<(Datum, Reach)>,
    /// Each variable that it reads from another kernel or another row, and the statement that does.
    pub needs: Vec<(VariableId, VariableId)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// Draws the Gaussian fields of all of a plate's members at once.
    Field,
    Prior,
    Likelihood,
}

impl Side {
    pub fn kernel_name(self, model: &Model, nest: &[PlateId]) -> String {
        match (self, nest) {
            (Self::Prior, []) => "Hyperprior".to_owned(),
            (Self::Prior, _) => stem(model, nest) + "Prior",
            (Self::Field, _) => stem(model, nest) + "FieldPrior",
            (Self::Likelihood, _) => stem(model, nest) + "Likelihood",
        }
    }

    /// The name of the struct that its kernel draws.
    pub fn record_name(self, model: &Model, nest: &[PlateId]) -> String {
        match (self, nest) {
            (Self::Prior, []) => "Hyperparameters".to_owned(),
            (Self::Prior, _) => stem(model, nest) + "Member",
            (Self::Field, _) => stem(model, nest) + "Field",
            (Self::Likelihood, _) => stem(model, nest) + "Observation",
        }
    }
}

fn stem(model: &Model, nest: &[PlateId]) -> String {
    match nest {
        [] => "Scalar".to_owned(),
        _ => nest.iter().map(|&plate| model.plates[plate].stem()).collect(),
    }
}

impl<'a> Kernel<'a> {
    fn new(side: Side, nest: &'a [PlateId]) -> Self {
        let (statements, carried) = (Vec::new(), Vec::new());
        Self { side, nest, statements, carried, sources: vec![], covariates: vec![], needs: vec![] }
    }

    pub fn is_hyperprior(&self) -> bool {
        self.side == Side::Prior && self.nest.is_empty()
    }

    /// The plates that it has one instance for each row of.
    pub fn loops(&self) -> &'a [PlateId] {
        &self.nest[..self.nest.len() - usize::from(self.side == Side::Field)]
    }

    /// Whether its statements can read a variable from the struct that it draws.
    pub fn holds(&self, variable: VariableId) -> bool {
        self.side != Side::Field
            && (self.statements.contains(&variable) || self.carried.contains(&variable))
    }

    /// Its own member's struct, of the kernel before it.
    fn own_group(&self, side: Side) -> Group<'a> {
        let reach = Reach { indices: Index::own(self.nest.len()), ..Reach::default() };
        Group { side, nest: self.nest, reach }
    }
}

impl<'a> Kernels<'a> {
    pub fn of(model: &'a Model) -> Self {
        let axes = axes(model);
        let sides = sides(model, &axes);
        let mut kernels = Self { model, axes, sides, all: vec![Kernel::new(Side::Prior, &[])] };
        for id in 0..model.variables.len() {
            let Some(side) = kernels.side(id) else { continue };
            kernels.entry(side, kernels.nest(id)).statements.push(id);
            if side == Side::Field {
                kernels.entry(Side::Prior, kernels.nest(id)).carried.push(id);
            }
        }
        kernels.all = kernels.all.iter().map(|kernel| kernels.with_reads(kernel)).collect();
        kernels
    }

    fn entry(&mut self, side: Side, nest: &'a [PlateId]) -> &mut Kernel<'a> {
        let position = self.find(side, nest).unwrap_or_else(|| {
            self.all.push(Kernel::new(side, nest));
            self.all.len() - 1
        });
        &mut self.all[position]
    }

    pub fn is_axis(&self, plate: PlateId) -> bool {
        self.axes[plate]
    }

    pub fn side(&self, variable: VariableId) -> Option<Side> {
        self.sides[variable]
    }

    pub fn without_axes<'s>(&self, shape: &'s [PlateId]) -> &'s [PlateId] {
        &shape[..shape.len() - shape.iter().rev().take_while(|&&plate| self.axes[plate]).count()]
    }

    pub fn nest(&self, variable: VariableId) -> &'a [PlateId] {
        self.without_axes(&self.model.variables[variable].shape)
    }

    /// The plates of a variable's arrays.
    pub fn axes_of(&self, variable: VariableId) -> &'a [PlateId] {
        &self.model.variables[variable].shape[self.nest(variable).len()..]
    }

    fn find(&self, side: Side, nest: &[PlateId]) -> Option<usize> {
        self.all.iter().position(|kernel| kernel.side == side && kernel.nest == nest)
    }

    /// The position of the kernel that `reader` waits for, to read a variable.
    pub fn supplier(&self, reader: &Kernel, variable: VariableId) -> Option<usize> {
        let side = match self.side(variable)? {
            Side::Field if !reader.carried.contains(&variable) => Side::Prior,
            side => side,
        };
        self.find(side, self.nest(variable))
    }

    /// Everything that a statement reads.
    fn reads(&self, kernel: &Kernel, statement: VariableId) -> Vec<Read<'a>> {
        let variable = &self.model.variables[statement];
        let mut reads = Vec::new();
        for node in self.model.dag.walk(variable.roots()) {
            let read = self.read(kernel, &variable.shape, node);
            let subscripts = match (&read, &self.model.dag[node]) {
                (Read::Computed, leaf) => leaf.indices(),
                _ => read.subscripts(),
            };
            let factors: Vec<_> = subscripts
                .iter()
                .map(|at| self.read_subscript(kernel, &variable.shape, at))
                .collect();
            reads.extend([read].into_iter().chain(factors));
        }
        if let Some(Joint::Field(Field::Icar { edges })) = variable.joint() {
            reads.extend(edges.map(|column| self.read_edges(kernel, column)));
        }
        if let (Side::Field, Some(&plate)) = (kernel.side, kernel.nest.last()) {
            reads.push(self.read_length(kernel, plate));
        }
        reads
    }

    fn with_reads(&self, kernel: &Kernel<'a>) -> Kernel<'a> {
        let mut filled = kernel.clone();
        let Kernel { sources, covariates, needs, .. } = &mut filled;
        if !kernel.is_hyperprior() {
            sources.push(Group { side: Side::Prior, nest: &[], reach: Reach::default() });
        }
        needs.extend(kernel.carried.iter().map(|&field| (field, field)));
        for &statement in &kernel.statements {
            for read in self.reads(kernel, statement) {
                match read {
                    Read::Source(variable, group, _) => {
                        push_new(sources, group);
                        needs.push((variable, statement));
                    }
                    Read::Covariate(datum, reach, _) => {
                        if let Datum::Column(column) = datum
                            && let super::ColumnKind::Observed(read) =
                                self.model.columns[column].kind
                        {
                            needs.push((read, statement));
                        }
                        push_new(covariates, (datum, reach));
                    }
                    Read::Target(..) | Read::Computed => {}
                }
            }
        }
        // A likelihood that ignores its own group takes it all the same, so that it can follow G.
        let before = match kernel.side {
            Side::Likelihood => Some(Side::Prior),
            Side::Prior => Some(Side::Field),
            Side::Field => None,
        };
        let own = before.filter(|&side| self.find(side, kernel.nest).is_some());
        let own = own.map(|side| kernel.own_group(side));
        own.iter().for_each(|own| push_new(sources, own.clone()));
        let is_own = |group: &Group| !group.nest.is_empty() && Some(group) == own.as_ref();
        sources.sort_by_key(|group| (is_own(group), group.nest.len()));
        filled
    }

    /// The kernels' positions, each after those that it reads. One on or after a cycle is left out.
    pub fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        loop {
            let is_ready = |position: &usize| {
                let kernel = &self.all[*position];
                let is_done = |&(variable, _): &(VariableId, VariableId)| {
                    self.supplier(kernel, variable).is_some_and(|other| order.contains(&other))
                };
                !order.contains(position) && kernel.needs.iter().all(is_done)
            };
            // Priors go first, as a likelihood's source may hold a group that it does not read.
            let ready = (0..self.all.len()).filter(is_ready);
            match ready.min_by_key(|&position| self.all[position].side == Side::Likelihood) {
                Some(next) => order.push(next),
                None => return order,
            }
        }
    }
}

/// An observation is drawn with the parameters if it is imputed, or if a prior reads it.
fn sides(model: &Model, axes: &[bool]) -> Vec<Option<Side>> {
    let mut upstream = model.imputed();
    let mut sides = vec![None; model.variables.len()];
    for (id, variable) in model.variables.iter().enumerate().rev() {
        let is_field = matches!(variable.joint(), Some(Joint::Field(_)));
        sides[id] = Some(match variable.role {
            Role::Derived(_) => continue,
            Role::Observed(..) if !upstream.contains(&id) => Side::Likelihood,
            _ if is_field && variable.shape.last().is_some_and(|&last| !axes[last]) => Side::Field,
            _ => Side::Prior,
        });
        if sides[id] != Some(Side::Likelihood) {
            let nodes = model.dag.walk(variable.roots());
            upstream.extend(nodes.into_iter().filter_map(|node| model.observation_at(node)));
        }
    }
    sides
}

fn axes(model: &Model) -> Vec<bool> {
    let drawn = || model.variables.iter().filter(|v| !matches!(v.role, Role::Derived(_)));
    let is_vector_plate = |plate| {
        let is_along = |v: &Variable| {
            v.joint().is_some_and(Joint::is_vector) && v.shape.last() == Some(&plate)
        };
        drawn().any(is_along)
    };
    let is_axis = |plate: PlateId| {
        let encloses = |v: &Variable| v.shape.iter().rev().skip(1).any(|&outer| outer == plate);
        let is_bare = !model.carries_data(plate) && !model.is_indexed_by_data(plate);
        let is_spread = model.spread.contains(&plate)
            && !drawn().any(|v| v.is_observed() && v.shape.contains(&plate));
        model.plates[plate].short_size().is_some()
            && (is_vector_plate(plate) || ((is_bare || is_spread) && !drawn().any(encloses)))
    };
    (0..model.plates.len()).map(is_axis).collect()
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
