//! A lowered model to Rust items.
//!
//! Public types go in the enclosing scope. Everything else goes in a `const _` block, under names
//! that start with `__` so that they hide none of the user's.

mod assertions;
mod data;
mod draw;
mod expression;
mod graph;
mod kernel;
mod kernel_code;
mod model;
mod record;
mod stubs;

pub use stubs::stubs;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::lower::Lowered;
use crate::model::catalogue::Measure;
use crate::model::{ColumnId, ColumnKind, Family, Kernels, Model, Node, PlateId, Variable};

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

pub fn items(runtime: &TokenStream, lowered: &Lowered) -> TokenStream {
    let model = &lowered.model;
    let emitter = Emitter { runtime, model, lowered, kernels: Kernels::of(model) };
    let Items { public, hidden } =
        [emitter.model_type(), emitter.data(), emitter.draw(), emitter.kernels()]
            .into_iter()
            .collect();
    let (graph, expressions) = (emitter.graph(), emitter.expressions());
    let assertions = emitter.assertions();
    quote! {
        #public
        #[allow(unused, clippy::all, clippy::pedantic)]
        const _: () = {
            use #runtime::{
                distributions as __laws, graph as __graph, math::ops as __ops, typed as __typed,
            };
            use ::core::result::Result as __Result;
            #assertions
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
    /// A univariate distribution's type.
    fn distribution(&self, variable: &Variable) -> TokenStream {
        match variable.family() {
            Some(Family::Builtin(builtin)) => {
                let name = format_ident!("{}", builtin.name);
                quote!(__laws::#name)
            }
            Some(Family::Own(path)) => {
                let (runtime, arity) = (self.runtime, number(variable.arguments.len()));
                quote!(#runtime::typed::Checked<#path, { #runtime::typed::arity::<#path, #arity>() }>)
            }
            _ => unreachable!("only a univariate distribution has a type"),
        }
    }

    /// The type of one element of a column.
    fn element_type(&self, column: ColumnId) -> TokenStream {
        let runtime = self.runtime;
        match self.model.columns[column].kind {
            ColumnKind::Real => quote!(f64),
            ColumnKind::Count => quote!(u64),
            ColumnKind::Factor(plate) if self.model.plates[plate].has_labels() => {
                quote!(#runtime::Label)
            }
            ColumnKind::Factor(_) => quote!(usize),
            ColumnKind::Observed(variable) => {
                let variable = &self.model.variables[variable];
                let arity = number(variable.arguments.len());
                match variable.family() {
                    Some(Family::Own(_)) => {
                        let distribution = self.distribution(variable);
                        quote!(<#distribution as #runtime::Distribution<#arity>>::Value)
                    }
                    Some(Family::Builtin(builtin)) if builtin.measure == Measure::Mass => {
                        quote!(u64)
                    }
                    _ => quote!(f64),
                }
            }
        }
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
    if docs.is_empty() { quote!(#[doc = #default]) } else { quote!(#(#[doc = #docs])*) }
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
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
