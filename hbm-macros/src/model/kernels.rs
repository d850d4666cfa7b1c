//! Groups statements into kernels: a prior and a likelihood for each nest of loops.

use super::{Family, Index, Model, Node, NodeId, PlateId, Role, Variable, VariableId};

/// The longest vector that is an array in a struct, and so is copied on the stack.
const MAX_AXIS: usize = 256;

pub struct Kernels<'a> {
    model: &'a Model,
    /// Whether each plate is a vector axis, whose variables are arrays in the enclosing struct.
    axes: Vec<bool>,
    /// The hyperprior, and then the others in order of their first statements.
    pub all: Vec<Kernel<'a>>,
}

pub struct Kernel<'a> {
    pub side: Side,
    /// Its loops, without a vector axis.
    pub nest: &'a [PlateId],
    pub statements: Vec<VariableId>,
    /// The structs in its source: the hyperparameters first, and its own group last.
    pub sources: Vec<(&'a [PlateId], Vec<Index>)>,
    /// The data that it reads, as leaves of the DAG.
    pub covariates: Vec<NodeId>,
    /// Each variable that it reads from another kernel or another row, and the statement that does.
    pub needs: Vec<(VariableId, VariableId)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Prior,
    Likelihood,
}

/// Where a kernel finds a leaf of the DAG. The indices are those along a vector axis.
pub enum Read<'a> {
    /// In what it has drawn so far.
    Target(VariableId, &'a [Index]),
    /// In the struct of a nest at these indices.
    Source(VariableId, &'a [Index], (&'a [PlateId], Vec<Index>)),
    Covariate,
    /// It is no leaf, or is known without data.
    Computed,
}

impl Side {
    pub fn kernel_name(self, model: &Model, nest: &[PlateId]) -> String {
        match (self, nest) {
            (Self::Prior, []) => "Hyperprior".to_owned(),
            (Self::Prior, _) => stem(model, nest) + "Prior",
            (Self::Likelihood, _) => stem(model, nest) + "Likelihood",
        }
    }

    /// The name of the struct that its kernel draws.
    pub fn record_name(self, model: &Model, nest: &[PlateId]) -> String {
        match (self, nest) {
            (Self::Prior, []) => "Hyperparameters".to_owned(),
            (Self::Prior, _) => stem(model, nest) + "Member",
            (Self::Likelihood, _) => stem(model, nest) + "Observation",
        }
    }

    fn of(variable: &Variable) -> Option<Self> {
        match variable.role {
            Role::Latent(_) | Role::Factor => Some(Self::Prior),
            Role::Observed(..) => Some(Self::Likelihood),
            Role::Derived => None,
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
        Self { side, nest, statements: vec![], sources: vec![], covariates: vec![], needs: vec![] }
    }

    pub fn is_hyperprior(&self) -> bool {
        self.side == Side::Prior && self.nest.is_empty()
    }
}

impl<'a> Kernels<'a> {
    pub fn of(model: &'a Model) -> Self {
        let axes = (0..model.plates.len()).map(|plate| is_axis(model, plate)).collect();
        let mut kernels = Self { model, axes, all: vec![Kernel::new(Side::Prior, &[])] };
        for (id, variable) in model.variables.iter().enumerate() {
            let Some(side) = Side::of(variable) else { continue };
            let nest = kernels.nest(id);
            let position = kernels.find(side, nest).unwrap_or_else(|| {
                kernels.all.push(Kernel::new(side, nest));
                kernels.all.len() - 1
            });
            kernels.all[position].statements.push(id);
        }
        kernels.all = kernels.all.iter().map(|kernel| kernels.with_reads(kernel)).collect();
        kernels
    }

    pub fn is_axis(&self, plate: PlateId) -> bool {
        self.axes[plate]
    }

    pub fn nest(&self, variable: VariableId) -> &'a [PlateId] {
        let shape = &self.model.variables[variable].shape;
        &shape[..shape.iter().take_while(|&&plate| !self.axes[plate]).count()]
    }

    /// The lengths of a variable's arrays.
    pub fn lengths(&self, variable: VariableId) -> Vec<usize> {
        let axes = &self.model.variables[variable].shape[self.nest(variable).len()..];
        axes.iter().filter_map(|&axis| self.model.plates[axis].fixed_size()).collect()
    }

    fn find(&self, side: Side, nest: &[PlateId]) -> Option<usize> {
        self.all.iter().position(|kernel| kernel.side == side && kernel.nest == nest)
    }

    /// The position of the kernel that draws a variable.
    pub fn owner(&self, variable: VariableId) -> Option<usize> {
        self.all.iter().position(|kernel| kernel.statements.contains(&variable))
    }

    pub fn read(&self, kernel: &Kernel, node: NodeId) -> Read<'a> {
        let leaf = &self.model.dag[node];
        let variable = match *leaf {
            Node::Latent(variable, _) => variable,
            Node::Column(..) => match self.model.observation_at(node) {
                Some(variable) => variable,
                None => return Read::Covariate,
            },
            Node::Size(..) => return Read::Covariate,
            Node::Number(plate, _) if !self.axes[plate] => return Read::Covariate,
            _ => return Read::Computed,
        };
        self.read_variable(kernel, variable, leaf.indices())
    }

    pub fn read_variable(
        &self,
        kernel: &Kernel,
        variable: VariableId,
        indices: &'a [Index],
    ) -> Read<'a> {
        let nest = self.nest(variable);
        let (row, along) = indices.split_at(nest.len());
        if kernel.statements.contains(&variable) && row == Index::own(nest.len()) {
            Read::Target(variable, along)
        } else if self.model.variables[variable].is_observed() {
            Read::Covariate
        } else {
            Read::Source(variable, along, (nest, row.to_vec()))
        }
    }

    fn with_reads(&self, kernel: &Kernel<'a>) -> Kernel<'a> {
        let (mut sources, mut covariates, mut needs) = (Vec::new(), Vec::new(), Vec::new());
        let hyperparameters = (!kernel.is_hyperprior()).then_some((&[][..], Vec::new()));
        // A likelihood that ignores its own group takes it all the same, so that it can follow G.
        let has_group =
            kernel.side == Side::Likelihood && self.find(Side::Prior, kernel.nest).is_some();
        let group = (kernel.nest, Index::own(kernel.nest.len()));
        sources.extend(hyperparameters);
        for &statement in &kernel.statements {
            for node in self.model.dag.walk(self.model.variables[statement].roots()) {
                match self.read(kernel, node) {
                    Read::Source(variable, _, source) => {
                        push_new(&mut sources, source);
                        needs.push((variable, statement));
                    }
                    Read::Covariate => {
                        push_new(&mut covariates, node);
                        needs.extend(self.model.observation_at(node).map(|read| (read, statement)));
                    }
                    Read::Target(..) | Read::Computed => {}
                }
            }
        }
        if has_group {
            push_new(&mut sources, group.clone());
        }
        sources.sort_by_key(|source| (!source.0.is_empty() && *source == group, source.0.len()));
        Kernel { statements: kernel.statements.clone(), sources, covariates, needs, ..*kernel }
    }

    /// The kernels' positions, each after those that it reads. One on or after a cycle is left out.
    pub fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        loop {
            let is_done = |&(variable, _): &(VariableId, VariableId)| {
                self.owner(variable).is_some_and(|owner| order.contains(&owner))
            };
            let is_ready = |position: &usize| {
                !order.contains(position) && self.all[*position].needs.iter().all(is_done)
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

fn is_axis(model: &Model, plate: PlateId) -> bool {
    let is_innermost = |variable: &Variable| {
        matches!(variable.role, Role::Derived)
            || matches!(variable.family(), Some(Family::Lkj))
            || !variable.shape.iter().rev().skip(1).any(|&outer| outer == plate)
    };
    model.plates[plate].fixed_size().is_some_and(|size| size <= MAX_AXIS)
        && !model.carries_data(plate)
        && !model.is_indexed_by_data(plate)
        && model.variables.iter().all(is_innermost)
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
