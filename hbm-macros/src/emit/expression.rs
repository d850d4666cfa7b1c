//! Each distinct formula's `Expression`: its value, and its reverse-mode derivative.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, constant, number};
use crate::differentiate::{Adjoint, Term, adjoints, sloping};
use crate::lower::{Program, Step};

pub(super) fn name(program: usize) -> Ident {
    format_ident!("__Expression{program}")
}

impl Emitter<'_> {
    pub(super) fn expressions(&self) -> TokenStream {
        let runtime = self.runtime;
        let expression = |(position, program): (usize, &Program)| {
            let (name, arity) = (name(position), number(program.inputs));
            let forward: TokenStream = program.steps.iter().enumerate().map(forward).collect();
            let result = value(program.steps.len() - 1);
            let backward = adjoints(program).into_iter().map(|adjoint| backward(program, adjoint));
            let slopes = program.steps.iter().enumerate().filter_map(|(step, kind)| match kind {
                Step::Input { has_slope: true, .. } => Some(slope(step)),
                Step::Input { .. } => Some(format_ident!("seed")),
                _ => None,
            });
            quote! {
                struct #name;
                impl __graph::Expression<#arity> for #name {
                    #[inline(always)]
                    fn value<R: #runtime::Real>(inputs: [R; #arity]) -> R {
                        #forward
                        #result
                    }
                    #[inline(always)]
                    fn pullback<R: #runtime::Real>(inputs: [R; #arity], seed: R) -> [R; #arity] {
                        #forward
                        #(#backward)*
                        [#(#slopes),*]
                    }
                }
            }
        };
        self.lowered.programs.iter().enumerate().map(expression).collect()
    }
}

fn forward((step, kind): (usize, &Step)) -> TokenStream {
    let code = match kind {
        Step::Input { position, .. } => {
            let position = number(*position);
            quote!(inputs[#position])
        }
        Step::Constant(node) => {
            let constant = constant(node);
            quote!(inputs[0].constant(#constant))
        }
        Step::Apply(operation, operands) => apply(operation, operands),
        Step::Call(function, operands) => super::function::call(*function, operands),
    };
    let value = value(step);
    quote!(let #value = #code;)
}

/// An operation on earlier [`value`]s.
pub(super) fn apply(operation: &str, operands: &[usize]) -> TokenStream {
    let (operation, operands) = (format_ident!("{operation}"), operands.iter().copied().map(value));
    quote!(__ops::#operation::value(#(#operands),*))
}

fn backward(program: &Program, Adjoint { step, terms }: Adjoint) -> TokenStream {
    let term = |&Term { reader, output }: &Term| {
        let (back, output) = (passed_back(reader), output.map(number).into_iter());
        match program.steps[reader] {
            Step::Call(..) => {
                let output = output.into_iter().next().unwrap_or(number(0));
                quote!(#back[#output])
            }
            _ => quote!(#back #(.#output)*),
        }
    };
    let (slope, sum) = (slope(step), terms.iter().map(term));
    let sum = if terms.is_empty() { quote!(seed) } else { quote!(#(#sum)+*) };
    let back = passed_back(step);
    let (operation, operands) = match &program.steps[step] {
        Step::Apply(operation, operands) => (operation, operands),
        Step::Call(function, operands) => {
            let (function, sloping) = (super::function::name(*function), sloping(program));
            let wanted = operands.iter().map(|&operand| sloping[operand]);
            let operands = operands.iter().copied().map(value);
            return quote!(let #back = #function::pullback([#(#operands),*], [#(#wanted),*], #sum););
        }
        Step::Input { .. } | Step::Constant(_) => return quote!(let #slope = #sum;),
    };
    let read = match *operation {
        "If" => vec![operands[0]],
        _ => [&operands[..], &[step]].concat(),
    };
    let (operation, read) = (format_ident!("{operation}"), read.into_iter().map(value));
    quote!(let #back = __ops::#operation::pullback(#(#read,)* #sum);)
}

pub(super) fn value(step: usize) -> Ident {
    format_ident!("value{step}")
}

fn slope(step: usize) -> Ident {
    format_ident!("slope{step}")
}

fn passed_back(step: usize) -> Ident {
    format_ident!("back{step}")
}
