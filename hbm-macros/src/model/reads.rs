//! Where a kernel finds what its statements read.

use super::{ColumnId, Index, Kernel, Kernels, Node, NodeId, PlateId, Side, VariableId};

/// The rows of some shape that one instance of a kernel reads.
#[derive(Clone, Default, PartialEq)]
pub struct Reach {
    /// The plate that a `Vec` of them runs along, if they are read inside a long sum.
    pub list: Option<PlateId>,
    /// The plates that arrays of them run along, inside that `Vec`.
    pub axes: Vec<PlateId>,
    /// What picks each. Its loops are the kernel's own, then `list`, and then `axes`.
    pub indices: Vec<Index>,
}

/// A number that the data gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Datum {
    Column(ColumnId),
    Size(PlateId),
    /// A member's number.
    Number(PlateId),
    /// A member that a factor names.
    Member(PlateId),
}

/// A part of a kernel's source: the struct that another kernel draws, or several of them.
#[derive(Clone, PartialEq)]
pub struct Group<'a> {
    pub side: Side,
    pub nest: &'a [PlateId],
    pub reach: Reach,
}

/// The place of a leaf of the DAG. The indices are the subscripts that follow it in code.
pub enum Read<'a> {
    /// A variable among those that the kernel has drawn so far.
    Target(VariableId, Vec<Index>),
    /// A variable in a group's struct, and the subscripts before and after its name.
    Source(VariableId, Group<'a>, [Vec<Index>; 2]),
    Covariate(Datum, Reach, Vec<Index>),
    /// It is no leaf, or is known without data.
    Computed,
}

impl<'a> Kernels<'a> {
    /// `shape` is that of the statement that reads `node`.
    pub fn read(&self, kernel: &Kernel, shape: &[PlateId], node: NodeId) -> Read<'a> {
        let (leaf, observation) = (&self.model.dag[node], self.model.observation_at(node));
        let indices = leaf.indices();
        match (leaf, observation) {
            (&Node::Latent(variable, _), _) | (_, Some(variable)) => {
                self.read_variable(kernel, shape, variable, indices)
            }
            (&Node::Column(column, _), _) => self.read_column(kernel, shape, column, indices),
            (&Node::Size(plate, _), _) => covariate(kernel, shape, Datum::Size(plate), indices),
            (&Node::Number(plate, _), _) if !self.is_axis(plate) => {
                covariate(kernel, shape, Datum::Number(plate), indices)
            }
            _ => Read::Computed,
        }
    }

    pub fn read_variable(
        &self,
        kernel: &Kernel,
        shape: &[PlateId],
        variable: VariableId,
        indices: &[Index],
    ) -> Read<'a> {
        let nest = self.nest(variable);
        let (row, along) = indices.split_at(nest.len());
        if kernel.holds(variable) && row == Index::own(nest.len()) {
            return Read::Target(variable, along.to_vec());
        }
        if let (Some(Side::Likelihood), &super::Role::Observed(column, _)) =
            (self.side(variable), &self.model.variables[variable].role)
        {
            return self.read_column(kernel, shape, column, indices);
        }
        let (reach, before) = reach(kernel, shape, row);
        Read::Source(variable, Group { side: Side::Prior, nest, reach }, [before, along.to_vec()])
    }

    /// A kernel holds a column's values along vector axes whole, as arrays.
    fn read_column(
        &self,
        kernel: &Kernel,
        shape: &[PlateId],
        column: ColumnId,
        indices: &[Index],
    ) -> Read<'a> {
        let plates = &self.model.columns[column].shape;
        let rows = self.without_axes(plates).len();
        let (mut reach, mut subscripts) = reach(kernel, shape, &indices[..rows]);
        for &axis in &plates[rows..] {
            let outer = kernel.loops().len() + usize::from(reach.list.is_some());
            reach.indices.push(Index::Loop(outer + reach.axes.len()));
            reach.axes.push(axis);
        }
        subscripts.extend_from_slice(&indices[rows..]);
        Read::Covariate(Datum::Column(column), reach, subscripts)
    }

    /// The covariate that gives a subscript, if that is a factor or one of the kernel's own loops.
    pub fn read_subscript(&self, kernel: &Kernel, shape: &[PlateId], index: &Index) -> Read<'a> {
        let plate = match *index {
            Index::Factor(column, _) => self.model.factor_plate(column),
            Index::Loop(depth) => kernel.loops().get(depth).copied(),
            _ => None,
        };
        plate.map_or(Read::Computed, |plate| {
            covariate(kernel, shape, Datum::Member(plate), std::slice::from_ref(index))
        })
    }

    /// One end of each of an `Icar`'s edges.
    pub fn read_edges(&self, kernel: &Kernel, column: ColumnId) -> Read<'a> {
        let each = Index::Summed(self.model.columns[column].shape[0]);
        match self.read_subscript(kernel, kernel.nest, &Index::Factor(column, vec![each])) {
            Read::Covariate(datum, reach, _) => Read::Covariate(datum, reach, Vec::new()),
            other => other,
        }
    }

    /// The length of a field.
    pub fn read_length(&self, kernel: &Kernel, plate: PlateId) -> Read<'a> {
        let within = match &self.model.plates[plate].kind {
            super::PlateKind::Ragged { within, .. } => within.len(),
            _ => 0,
        };
        covariate(kernel, kernel.nest, Datum::Size(plate), &Index::own(within))
    }
}

impl Read<'_> {
    /// The subscripts that may be factors.
    pub fn subscripts(&self) -> &[Index] {
        match self {
            Self::Target(_, along)
            | Self::Source(_, _, [_, along])
            | Self::Covariate(.., along) => along,
            Self::Computed => &[],
        }
    }
}

fn covariate<'a>(kernel: &Kernel, shape: &[PlateId], datum: Datum, indices: &[Index]) -> Read<'a> {
    let (reach, subscripts) = reach(kernel, shape, indices);
    Read::Covariate(datum, reach, subscripts)
}

/// The reach of `indices`, and the indices in them that vary within one instance of the kernel.
fn reach(kernel: &Kernel, shape: &[PlateId], indices: &[Index]) -> (Reach, Vec<Index>) {
    let outer = kernel.loops().len();
    let list = indices.iter().find_map(summed_plate);
    let is_used = |&depth: &usize| {
        indices.iter().any(|index| index.contains(&|inner| *inner == Index::Loop(depth)))
    };
    let depths: Vec<_> = (outer..shape.len()).filter(is_used).collect();
    let varying: Vec<_> = list
        .map(Index::Summed)
        .into_iter()
        .chain(depths.iter().copied().map(Index::Loop))
        .collect();
    let indices = indices.iter().map(|index| renumber(index, &varying, outer)).collect();
    (Reach { list, axes: depths.iter().map(|&depth| shape[depth]).collect(), indices }, varying)
}

fn summed_plate(index: &Index) -> Option<PlateId> {
    match index {
        Index::Summed(plate) => Some(*plate),
        Index::Factor(_, inner) => inner.iter().find_map(summed_plate),
        Index::Loop(_) | Index::At(_) => None,
    }
}

fn renumber(index: &Index, varying: &[Index], outer: usize) -> Index {
    match (varying.iter().position(|known| known == index), index) {
        (Some(position), _) => Index::Loop(outer + position),
        (None, Index::Factor(column, inner)) => {
            Index::Factor(*column, inner.iter().map(|i| renumber(i, varying, outer)).collect())
        }
        (None, _) => index.clone(),
    }
}
