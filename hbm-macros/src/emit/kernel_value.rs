//! Code that computes an expression inside a kernel, from its typed fields.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::expression::{apply, value};
use super::kernel_code::KernelCode;
use super::{constant, function, number};
use crate::model::{Index, Node, NodeId, PlateId, Read};

/// The counter of the loop along the vector axis at this depth of a statement's shape.
pub(super) fn counter(depth: usize) -> Ident {
    format_ident!("k{depth}")
}

/// The length of the vectors that run along a plate.
pub(super) fn length(plate: PlateId) -> Ident {
    format_ident!("length{plate}")
}

impl KernelCode<'_> {
    /// A `let` for the [`value`] of each root, in a statement of this shape.
    pub(super) fn values(&self, shape: &[PlateId], roots: Vec<NodeId>) -> TokenStream {
        let dag = &self.emitter.model.dag;
        let nodes = dag.walk_while(roots, |node| !matches!(dag[node], Node::Sum(..)));
        let assignment = |node: NodeId| {
            let (value, code) = (value(node), self.compute(shape, node));
            quote!(let #value = #code;)
        };
        nodes.into_iter().map(assignment).collect()
    }

    fn compute(&self, shape: &[PlateId], id: NodeId) -> TokenStream {
        let model = self.emitter.model;
        match (self.emitter.kernels.read(self.kernel, shape, id), &model.dag[id]) {
            (Read::Computed, Node::Apply(operation, operands)) => apply(operation, operands),
            (Read::Computed, Node::Call(position, operands)) => function::call(*position, operands),
            (Read::Computed, Node::Sum(plate, term)) => {
                let (length, values, term) =
                    (length(*plate), self.values(shape, term.clone()), value(term[0]));
                quote!({
                    let mut sum = 0.0;
                    for each in 0..#length { #values sum += #term; }
                    sum
                })
            }
            (Read::Computed, Node::Number(plate, at)) => {
                let (position, first) =
                    (self.position(shape, &at[0]), model.plates[*plate].first());
                quote!((#position + #first) as f64)
            }
            (Read::Computed, node) => constant(node),
            (read, _) => {
                let place = self.place(shape, read);
                quote!(#place as f64)
            }
        }
    }

    /// A field of `self`, `source` or `target`.
    pub(super) fn place(&self, shape: &[PlateId], read: Read) -> TokenStream {
        let name = |variable: usize| self.emitter.model.variables[variable].name.field();
        let subscripts = |indices: &[Index]| {
            let positions = indices.iter().map(|index| self.position(shape, index));
            quote!(#([#positions])*)
        };
        match read {
            Read::Target(variable, along) => {
                let (name, along) = (name(variable), subscripts(&along));
                quote!(target.#name #along)
            }
            Read::Source(variable, group, [before, along]) => {
                let position = self.kernel.sources.iter().position(|known| *known == group);
                let source =
                    self.source(position.expect("a kernel's source has all that it reads"));
                let (name, before, along) =
                    (name(variable), subscripts(&before), subscripts(&along));
                quote!(#source #before.#name #along)
            }
            Read::Covariate(datum, reach, along) => {
                let (covariate, along) = ((datum, reach), subscripts(&along));
                let fields = self.kernel.covariates.iter().zip(self.fields);
                let name =
                    fields.filter(|(known, _)| **known == covariate).map(|(_, field)| &field.0);
                quote!(self.#(#name)* #along)
            }
            Read::Computed => unreachable!("the node is not a leaf"),
        }
    }

    pub(super) fn source(&self, position: usize) -> TokenStream {
        let position = (self.kernel.sources.len() > 1).then(|| number(position)).into_iter();
        quote!(source #(.#position)*)
    }

    /// A position along a vector axis, or along a sum.
    fn position(&self, shape: &[PlateId], index: &Index) -> TokenStream {
        match (self.emitter.kernels.read_subscript(self.kernel, shape, index), index) {
            (Read::Computed, Index::At(position)) => quote!(#position),
            (Read::Computed, &Index::Loop(depth)) => {
                let counter = counter(depth);
                quote!(#counter)
            }
            (Read::Computed, _) => quote!(each),
            (member, _) => {
                let member = self.place(shape, member);
                quote!(#member.position())
            }
        }
    }
}
