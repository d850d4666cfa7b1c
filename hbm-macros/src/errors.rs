//! Mistakes in a model, gathered so that all are reported at once.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, TokenStreamExt};

/// A run of the user's tokens. Stable Rust cannot join spans, so both ends are kept.
#[derive(Clone, Copy)]
pub struct Place {
    pub first: Span,
    pub last: Span,
}

impl Place {
    pub fn to(self, end: impl Into<Place>) -> Self {
        Self { first: self.first, last: end.into().last }
    }

    pub fn error(self, message: impl Display) -> syn::Error {
        syn::Error::new_spanned(self, message)
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { first: span, last: span }
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all([self.first, self.last].map(|span| Ident::new("_", span)));
    }
}

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, place: impl Into<Place>, message: impl Display) {
        self.0.push(place.into().error(message));
    }

    /// Records an error and gives up on the value. A `None` has always been reported already.
    pub fn reject<T>(&mut self, place: impl Into<Place>, message: impl Display) -> Option<T> {
        self.add(place, message);
        None
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The errors in the order of the source, and one for each place.
    pub fn into_vec(mut self) -> Vec<syn::Error> {
        // Only the compiler's own spans know their lines.
        if proc_macro::is_available() {
            let start = |error: &syn::Error| {
                let span = error.span().unwrap();
                (span.line(), span.column())
            };
            self.0.sort_by_key(start);
            self.0.dedup_by_key(|error| (start(error), error.to_string()));
        }
        self.0
    }
}

/// `1 index`, `2 indices`.
pub fn count(number: usize, one: &str, many: &str) -> String {
    match number {
        0 => format!("no {many}"),
        1 => format!("1 {one}"),
        _ => format!("{number} {many}"),
    }
}
