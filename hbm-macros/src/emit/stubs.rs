//! What a model with mistakes expands to.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::errors::Errors;
use crate::model::{Model, Plate, Side, missing_marker};

/// The errors, and an alias for each type that the model would have had. A type computed
/// from an error accepts every use, so the code that uses the model adds no errors of its own.
pub fn stubs(model: &Model, errors: Errors) -> TokenStream {
    let mut errors = errors.into_vec().into_iter().flatten().map(syn::Error::into_compile_error);
    let first = errors.next();
    let mut names = BTreeSet::from(["Data", "Draw", "NewData", "Responses"].map(String::from));
    names.extend(model.plates.iter().filter(|plate| !plate.hidden).map(Plate::marker));
    names.extend(model.missing.iter().map(missing_marker));
    for shape in &model.loops {
        for side in [Side::Field, Side::Prior, Side::Likelihood] {
            names.extend([side.kernel_name(model, shape), side.record_name(model, shape)]);
        }
    }
    let names = names.iter().map(|name| format_ident!("{name}"));
    quote! {
        #[doc(hidden)]
        pub type Model = <[(); #first] as ::core::iter::IntoIterator>::Item;
        #(#errors)*
        #(#[doc(hidden)] #[allow(dead_code, non_camel_case_types)] pub type #names = Model;)*
    }
}
