//! The graph's nodes and formulas.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Emitter, constant, expression, function, number, numbers, optional};
use crate::lower::Formula;
use crate::model::{Index, Node};

impl Emitter<'_> {
    pub(super) fn node(&self, node: &Node) -> TokenStream {
        let read = |variant: &str, id: usize, indices: TokenStream| {
            let (variant, id) = (format_ident!("{variant}"), number(id));
            quote!(#variant(#id, #indices))
        };
        let ids = node.operands().iter().copied().map(number);
        let variant = match node {
            Node::Literal(_) | Node::Constant(_) => {
                let value = constant(node);
                quote!(Constant(#value))
            }
            Node::Column(column, at) => read("Column", *column, indices(at)),
            Node::Latent(variable, at) => read("Latent", *variable, indices(at)),
            Node::Size(plate, at) => read("Size", *plate, indices(at)),
            Node::Number(plate, at) => read("Number", *plate, index(&at[0])),
            Node::Sum(plate, _) => read("Sum", *plate, quote!(#(#ids)*)),
            Node::Call(position, _) => {
                let (code, path) =
                    (function::name(*position), &self.model.functions[*position].path);
                let name = quote!(#path).to_string().replace(' ', "");
                quote!(Call(__graph::Function { name: #name, value: #code::of_slice }, &[#(#ids),*]))
            }
            Node::Apply(operation, operands) => {
                let operation = format_ident!("{operation}");
                match operands.len() {
                    1 => quote!(Unary(__graph::Unary::#operation, #(#ids),*)),
                    2 => quote!(Binary(__graph::Binary::#operation, #(#ids),*)),
                    _ => quote!(If(#(#ids),*)),
                }
            }
        };
        quote!(__graph::Node::#variant)
    }
}

pub(super) fn formula(of: &Formula) -> TokenStream {
    let code = optional(of.program.map(|program| {
        let (expression, arity) = (expression::name(program), number(of.inputs.len()));
        let build = if of.varies_by_row { quote!(by_row) } else { quote!(scalar) };
        quote!(__graph::Code::#build::<#expression, #arity>())
    }));
    let (node, inputs, sums) = (number(of.node), numbers(&of.inputs), of.sums.iter().map(formula));
    quote!(__graph::Formula { node: #node, inputs: #inputs, code: #code, sums: &[#(#sums),*] })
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
        Index::Summed(_) => return quote!(__graph::Index::Summed),
    };
    let (id, at) = (number(*id), at.into_iter());
    quote!(__graph::Index::#variant(#id #(, #at)*))
}
