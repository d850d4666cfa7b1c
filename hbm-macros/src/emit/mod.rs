//! A lowered model to Rust items.
//!
//! Public types go in the enclosing scope. Everything else goes in a `const _` block, under names
//! that start with `__` so that they hide none of the user's.

mod assertions;
mod data;
mod draw;
mod expression;
mod function;
mod graph;
mod kernel;
mod kernel_code;
mod kernel_value;
mod law;
mod model;
mod node;
mod prediction;
mod record;
mod stubs;

pub use stubs::stubs;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::document::{Documentation, for_rustdoc};
use crate::lower::Lowered;
use crate::model::catalogue::Measure;
use crate::model::{ColumnId, ColumnKind, Kernels, Model, Node, PlateId};

struct Emitter<'a> {
    /// The path of the runtime crate.
    runtime: &'a TokenStream,
    model: &'a Model,
    lowered: &'a Lowered,
    kernels: Kernels<'a>,
}

/// Type definitions, and the code behind them.
#[derive(Default)]
struct Items {
    public: TokenStream,
    hidden: TokenStream,
}

pub fn items(
    runtime: &TokenStream,
    lowered: &Lowered,
    source: &str,
    documentation: &Documentation,
) -> TokenStream {
    let model = &lowered.model;
    let emitter = Emitter { runtime, model, lowered, kernels: Kernels::of(model) };
    let Items { public, hidden } = [
        emitter.model_type(documentation),
        emitter.data(),
        emitter.new_data(),
        emitter.draw(),
        emitter.kernels(),
    ]
    .into_iter()
    .collect();
    let (graph, expressions) = (emitter.graph(), emitter.expressions());
    let (assertions, functions) = (emitter.assertions(), emitter.functions());
    quote! {
        #public
        #[allow(unused, clippy::all, clippy::pedantic)]
        const _: () = {
            use #runtime::{
                distributions as __laws, graph as __graph, math::ops as __ops, typed as __typed,
            };
            use ::core::result::Result as __Result;
            const __SOURCE: &str = #source;
            #assertions
            #functions
            #graph
            #expressions
            #hidden
        };
    }
}

impl FromIterator<Items> for Items {
    fn from_iter<I: IntoIterator<Item = Items>>(parts: I) -> Self {
        let (public, hidden) = parts.into_iter().map(|part| (part.public, part.hidden)).unzip();
        Self { public, hidden }
    }
}

impl Emitter<'_> {
    /// The type of one element of a column, in `Data`.
    fn element_type(&self, column: ColumnId) -> TokenStream {
        let runtime = self.runtime;
        let element = match self.model.factor_plate(column) {
            Some(plate) if self.model.plates[plate].has_labels() => quote!(#runtime::Label),
            Some(_) => quote!(usize),
            None => self.number_type(column),
        };
        if self.model.columns[column].optional {
            quote!(::core::option::Option<#element>)
        } else {
            element
        }
    }

    /// The type of a column's numbers, in a kernel.
    fn number_type(&self, column: ColumnId) -> TokenStream {
        let law = match self.model.columns[column].kind {
            ColumnKind::Observed(variable) => self.model.variables[variable].law(),
            ColumnKind::Count => return quote!(u64),
            _ => None,
        };
        match law.map(|law| (law.base(), law.measure())) {
            Some((own, None)) => {
                let (runtime, own, arity) = (self.runtime, self.distribution(own), law::arity(own));
                quote!(<#own as #runtime::Distribution<#arity>>::Value)
            }
            Some((_, Some(Measure::Mass))) => quote!(u64),
            _ => quote!(f64),
        }
    }

    /// `inner`, in an array for each of these fixed plates.
    fn arrays(&self, inner: TokenStream, axes: &[PlateId]) -> TokenStream {
        let lengths = axes.iter().rev().map(|&axis| self.length(axis));
        lengths.fold(inner, |inner, length| quote!([#inner; #length]))
    }

    fn length(&self, axis: PlateId) -> Literal {
        number(self.model.plates[axis].fixed_size().expect("a vector axis is a fixed plate"))
    }

    fn marker(&self, plate: PlateId) -> Ident {
        format_ident!("{}", self.model.plates[plate].marker())
    }

    /// `what`, and which plates it runs along.
    fn describe(&self, what: &str, shape: &[PlateId]) -> String {
        match shape {
            [] => format!("{what}."),
            _ => format!("{what}, for each member of {}.", self.model.describe(shape)),
        }
    }
}

/// A public struct, which the user may leave unused and whose fields they name as they like.
fn public_struct(
    doc: &str,
    derives: TokenStream,
    name: &Ident,
    fields: &[TokenStream],
) -> TokenStream {
    quote! {
        #[doc = #doc]
        #[derive(#derives)]
        #[allow(dead_code, non_snake_case, non_camel_case_types, private_interfaces)]
        pub struct #name { #(#fields,)* }
    }
}

/// A public field, with the user's docs if there are any.
fn field(docs: &[String], default: &str, name: &Ident, kind: &TokenStream) -> TokenStream {
    let docs = documentation(docs, default);
    quote!(#docs pub #name: #kind)
}

fn documentation(docs: &[String], default: &str) -> TokenStream {
    let text = if docs.is_empty() { default.to_owned() } else { for_rustdoc(docs) };
    quote!(#[doc = #text])
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn numbers(values: &[usize]) -> TokenStream {
    let values = values.iter().copied().map(number);
    quote!(&[#(#values),*])
}

/// A literal or a Rust constant, as an `f64`.
fn constant(node: &Node) -> TokenStream {
    match *node {
        Node::Literal(bits) => Literal::f64_suffixed(f64::from_bits(bits)).into_token_stream(),
        Node::Constant(position) => format_ident!("__CONSTANT_{position}").into_token_stream(),
        _ => unreachable!("the node is not a constant"),
    }
}
