//! The user's Rust functions. Each is named once, so that a mistake in a call is reported once.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::expression::value;
use super::{Emitter, number};
use crate::model::Function;

pub(super) fn name(function: usize) -> Ident {
    format_ident!("__Function{function}")
}

/// A function of earlier [`value`]s.
pub(super) fn call(function: usize, operands: &[usize]) -> TokenStream {
    let (function, operands) = (name(function), operands.iter().copied().map(value));
    quote!(#function::value([#(#operands),*]))
}

impl Emitter<'_> {
    pub(super) fn functions(&self) -> TokenStream {
        let runtime = self.runtime;
        let function = |(position, function): (usize, &Function)| {
            let &Function { ref path, brackets: span, ref arguments } = function;
            let argument = |(k, &span): (usize, &Span)| format_ident!("__{k}", span = span);
            let arguments: Vec<_> = arguments.iter().enumerate().map(argument).collect();
            let (name, arity) = (name(position), number(arguments.len()));
            let call = quote_spanned!(span=> #path(#(#arguments),*));
            let value = quote_spanned! {span=>
                fn value<AnyReal: #runtime::Real>([#(#arguments),*]: [AnyReal; #arity]) -> AnyReal {
                    #call
                }
            };
            quote! {
                use __typed::Function as _;
                struct #name;
                impl __typed::Function<#arity> for #name {
                    #[inline(always)]
                    #value
                }
            }
        };
        self.model.functions.iter().enumerate().map(function).collect()
    }
}
