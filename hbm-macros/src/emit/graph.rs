//! The static `Graph`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Emitter, constant, number, numbers};
use crate::lower::Formula;
use crate::model::{Column, ColumnKind, Family, Index, Node, Plate, PlateKind, Role, Variable};

impl Emitter<'_> {
    pub(super) fn graph(&self) -> TokenStream {
        let model = self.model;
        let constants = model.constants.iter().enumerate().map(|(position, path)| {
            let name = constant(&Node::Constant(position));
            let value = quote_spanned!(path.span()=> #path as f64);
            quote!(const #name: f64 = #value;)
        });
        let plates = model.plates.iter().map(plate);
        let columns = model.columns.iter().enumerate().map(|(id, column)| self.column(id, column));
        let variables = model.variables.iter().zip(&self.lowered.formulas);
        let variables = variables.map(|(variable, formulas)| self.variable(variable, formulas));
        let nodes = model.dag.nodes().iter().map(node);
        let has_data_line = model.has_data_line;
        quote! {
            #(#constants)*
            static __GRAPH: __graph::Graph = __graph::Graph {
                plates: &[#(#plates),*],
                columns: &[#(#columns),*],
                variables: &[#(#variables),*],
                nodes: &[#(#nodes),*],
                has_data_line: #has_data_line,
            };
        }
    }

    fn column(&self, id: usize, Column { name, shape, kind, .. }: &Column) -> TokenStream {
        let (name, shape) = (&name.text, numbers(shape));
        let kind = if let ColumnKind::Factor(plate) = *kind {
            let plate = number(plate);
            quote!(__graph::ColumnKind::Factor(#plate))
        } else {
            let element = self.element_type(id);
            quote!(__typed::column_kind::<#element>())
        };
        quote!(__graph::Column { name: #name, shape: #shape, kind: #kind, source: __graph::Source::Given })
    }

    fn variable(&self, variable: &Variable, formulas: &[Formula]) -> TokenStream {
        let code: Vec<_> = formulas.iter().map(formula).collect();
        let scalar = || {
            let (distribution, arity) = (self.distribution(variable), number(code.len()));
            let family = quote!(__graph::Family::of::<#distribution, #arity>());
            quote!(__graph::Scalar { family: #family, arguments: &[#(#code),*] })
        };
        let role = match &variable.role {
            Role::Latent(law) => {
                let law = match law.family {
                    Family::MvNormal { correlation } => {
                        let (mean, sd, correlation) = (&code[0], &code[1], number(correlation));
                        quote!(MvNormal { mean: #mean, sd: #sd, correlation: #correlation })
                    }
                    Family::Lkj => {
                        let shape = number(formulas[0].node);
                        quote!(Lkj { shape: #shape })
                    }
                    Family::Builtin(_) | Family::Own(_) => {
                        let scalar = scalar();
                        quote!(Scalar(#scalar))
                    }
                };
                quote!(Latent(__graph::Law::#law))
            }
            Role::Observed(column, _) => {
                let (column, scalar) = (number(*column), scalar());
                quote!(Observed(#column, #scalar))
            }
            Role::Derived => quote!(Derived(#(#code)*)),
            Role::Factor => quote!(Factor(#(#code)*)),
        };
        let (name, shape) = (&variable.name.text, numbers(&variable.shape));
        quote!(__graph::Variable { name: #name, shape: #shape, role: __graph::Role::#role })
    }
}

fn plate(Plate { name, kind, .. }: &Plate) -> TokenStream {
    let kind = match kind {
        PlateKind::Numbered { first } => quote!(Numbered { first: #first }),
        PlateKind::Ragged { first, within } => {
            let within = numbers(within);
            quote!(Ragged { first: #first, within: #within })
        }
        PlateKind::Fixed { first, size, labels } => {
            quote!(Fixed { first: #first, size: #size, labels: &[#(#labels),*] })
        }
        PlateKind::Labelled => quote!(Labelled),
    };
    quote!(__graph::Plate { name: #name, kind: __graph::PlateKind::#kind, key: &[] })
}

fn formula(formula: &Formula) -> TokenStream {
    let code = match formula.program {
        Some(program) => {
            let (expression, arity) =
                (super::expression::name(program), number(formula.inputs.len()));
            let build = if formula.varies_by_row { quote!(by_row) } else { quote!(scalar) };
            quote!(Some(__graph::Code::#build::<#expression, #arity>()))
        }
        None => quote!(None),
    };
    let (node, inputs) = (number(formula.node), numbers(&formula.inputs));
    quote!(__graph::Formula { node: #node, inputs: #inputs, code: ::core::option::Option::#code, sums: &[] })
}

fn node(node: &Node) -> TokenStream {
    let read = |variant: &str, id: usize, indices: TokenStream| {
        let (variant, id) = (format_ident!("{variant}"), number(id));
        quote!(#variant(#id, #indices))
    };
    let variant = match node {
        Node::Literal(_) | Node::Constant(_) => {
            let value = constant(node);
            quote!(Constant(#value))
        }
        Node::Column(column, at) => read("Column", *column, indices(at)),
        Node::Latent(variable, at) => read("Latent", *variable, indices(at)),
        Node::Size(plate, at) => read("Size", *plate, indices(at)),
        Node::Number(plate, at) => read("Number", *plate, index(&at[0])),
        Node::Apply(operation, operands) => {
            let (operation, ids) =
                (format_ident!("{operation}"), operands.iter().copied().map(number));
            match operands.len() {
                1 => quote!(Unary(__graph::Unary::#operation, #(#ids),*)),
                2 => quote!(Binary(__graph::Binary::#operation, #(#ids),*)),
                _ => quote!(If(#(#ids),*)),
            }
        }
    };
    quote!(__graph::Node::#variant)
}

pub(super) fn indices(indices: &[Index]) -> TokenStream {
    let indices = indices.iter().map(index);
    quote!(&[#(#indices),*])
}

fn index(index: &Index) -> TokenStream {
    let (variant, id, at) = match index {
        Index::Loop(depth) => (quote!(Loop), depth, None),
        Index::At(position) => (quote!(At), position, None),
        Index::Factor(column, at) => (quote!(Factor), column, Some(indices(at))),
    };
    let (id, at) = (number(*id), at.into_iter());
    quote!(__graph::Index::#variant(#id #(, #at)*))
}
