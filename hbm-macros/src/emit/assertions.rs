//! Checks of the user's own distributions, which only the Rust compiler can see into.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{Emitter, constant, number};
use crate::model::{Family, Law, Variable};

impl Emitter<'_> {
    pub(super) fn assertions(&self) -> TokenStream {
        self.model.variables.iter().filter_map(|variable| self.assertions_of(variable)).collect()
    }

    fn assertions_of(&self, variable: &Variable) -> Option<TokenStream> {
        let Law { family: Family::Own(path), place } = variable.law()? else { return None };
        let kernel = &path.segments.last()?.ident;
        let (name, arity) = (&variable.name, variable.arguments.len());
        let mut rules = vec![
            (
                quote!(facts.support.fits(#arity)),
                format!("the `SUPPORT` of `{kernel}` ends at an argument that it does not have"),
            ),
            (
                quote!(facts.has_valid_bound()),
                format!("the `BOUND` of `{kernel}` must be a positive, finite number"),
            ),
        ];
        rules.push(if variable.is_latent() {
            let message = format!(
                "`{kernel}` is a mass function, so `{name}` is a discrete latent variable, which \
                 is not supported yet"
            );
            (quote!(!facts.discrete), message)
        } else {
            let message =
                format!("`{name}` is observed, but `{kernel}` is improper and can only be a prior");
            (quote!(facts.proper), message)
        });
        for (position, root) in variable.roots().enumerate() {
            let argument = format!("argument {} of `{kernel}`", position + 1);
            if self.model.dag.has_parameter(root) {
                let message = format!("{argument} is a count, so it must be data, not a parameter");
                rules.push((quote!(!facts.is_count(#position)), message));
            } else if let Some(value) = self.model.dag.value(root) {
                let literal = constant(&self.model.dag[root]);
                let message = format!("{argument} cannot be {value}: see its `DOMAINS`");
                rules.push((quote!(facts.domains[#position].contains(#literal)), message));
            }
        }
        let rules = rules.iter().map(|(holds, message)| {
            let fail = quote_spanned!(place.last=> ::core::panic!(#message));
            quote!(if !(#holds) { #fail })
        });
        let (distribution, arity) = (self.distribution(variable), number(arity));
        Some(quote! {
            const _: () = {
                let facts = __typed::Facts::<#arity>::of::<#distribution>();
                #(#rules)*
            };
        })
    }
}
