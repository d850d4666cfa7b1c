//! The runtime's type for each univariate distribution.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, number};
use crate::model::{Censoring, Family, Law};

pub(super) fn arity(law: &Law) -> Literal {
    number(law.nodes().len())
}

impl Emitter<'_> {
    pub(super) fn distribution(&self, law: &Law) -> TokenStream {
        self.nested(law, false)
    }

    /// `needs_cdf` is whether something around `law` uses its distribution function.
    fn nested(&self, law: &Law, needs_cdf: bool) -> TokenStream {
        let (runtime, own) = (self.runtime, arity(law));
        let parts = |needs_cdf: bool| {
            let types = law.parts.iter().map(|part| self.nested(part, needs_cdf));
            let arities = law.parts.iter().map(arity);
            quote!(#(#types, #arities),*)
        };
        let (name, generics) = match law.family {
            Family::Own(ref path) => {
                let check = if needs_cdf { quote!(cumulative) } else { quote!(arity) };
                return quote!(#runtime::typed::Checked<#path, { #runtime::typed::#check::<#path, #own>() }>);
            }
            Family::Builtin(builtin) => (builtin.name, None),
            Family::OrderedLogistic => ("OrderedLogistic", None),
            Family::Categorical { first, logit, .. } => {
                let first = number(first);
                (if logit { "CategoricalLogit" } else { "Categorical" }, Some(quote!(#first)))
            }
            Family::Truncated { lower, upper } => {
                let part = parts(true);
                ("Truncated", Some(quote!(#part, #lower, #upper)))
            }
            Family::Censored(Censoring::Left) => ("LeftCensored", Some(parts(true))),
            Family::Censored(Censoring::Right) => ("RightCensored", Some(parts(true))),
            Family::Censored(Censoring::Interval) => ("IntervalCensored", Some(parts(true))),
            Family::Hurdle => ("Hurdle", Some(parts(true))),
            Family::ZeroInflated => ("ZeroInflated", Some(parts(needs_cdf))),
            Family::Mixture => ("Mixture", Some(parts(needs_cdf))),
            Family::If | Family::Joint(_) => unreachable!("only a univariate case has a type"),
        };
        let (name, generics) = (format_ident!("{name}"), generics.into_iter());
        quote!(__laws::#name #(<#generics>)*)
    }
}
