//! Checks of the user's own distributions, which only the Rust compiler can see into.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::law::arity as arity_of;
use super::{Emitter, constant, number};
use crate::model::{Family, Law, Variable};

impl Emitter<'_> {
    pub(super) fn assertions(&self) -> TokenStream {
        let (imputed, mut assertions) = (self.model.imputed(), TokenStream::new());
        for (id, variable) in self.model.variables.iter().enumerate() {
            let is_parameter = variable.is_latent() || imputed.contains(&id);
            let laws = variable.law().into_iter().flat_map(Law::tree);
            assertions
                .extend(laws.filter_map(|law| self.assertions_of(variable, is_parameter, law)));
        }
        assertions
    }

    fn assertions_of(
        &self,
        variable: &Variable,
        is_parameter: bool,
        law: &Law,
    ) -> Option<TokenStream> {
        let Law { family: Family::Own(path), place, .. } = law else { return None };
        let kernel = &path.segments.last()?.ident;
        let (name, arity) = (&variable.name, law.arguments.len());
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
        if is_parameter {
            let message = format!(
                "`{kernel}` is a mass function, so `{name}` is a discrete parameter, and only \
                 those with built-in distributions can be summed out"
            );
            rules.push((quote!(!facts.discrete), message));
        }
        if variable.is_observed() {
            let message =
                format!("`{name}` is observed, but `{kernel}` is improper and can only be a prior");
            rules.push((quote!(facts.proper), message));
        } else if variable.law().is_some_and(|whole| !whole.parts.is_empty()) {
            let message =
                format!("`{kernel}` is improper, so it cannot be part of another distribution");
            rules.push((quote!(facts.proper), message));
        }
        if let Some(whole) = variable.law().filter(|whole| !whole.parts.is_empty()) {
            let message = format!(
                "`{kernel}` and the other distributions of `{name}` must all give counts, or all real numbers"
            );
            let is_discrete = match whole.measure() {
                Some(_) => whole.is_discrete().into_token_stream(),
                None => {
                    let (base, arity) = (self.distribution(whole.base()), arity_of(whole.base()));
                    quote!(__typed::Facts::<#arity>::of::<#base>().discrete)
                }
            };
            rules.push((quote!(facts.discrete == #is_discrete), message));
        }
        for (position, root) in law.own_nodes().into_iter().enumerate() {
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
        let (distribution, arity) = (self.distribution(law), number(arity));
        Some(quote! {
            const _: () = {
                let facts = __typed::Facts::<#arity>::of::<#distribution>();
                #(#rules)*
            };
        })
    }
}
