//! What follows `~`.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Result, Token, braced, parenthesized, token};

use super::ast::{Expr, Law, LawKind};
use super::expression::{arguments, condition, expression, name, since};
use crate::errors::Place;

/// The most modifiers or `else if`s in a row, as they have no brackets to limit their depth.
const MAX_CHAIN: usize = 16;

pub fn law(input: ParseStream) -> Result<Law> {
    let mut law = if input.peek(Token![if]) { conditional(input, 0)? } else { named(input)? };
    for _ in 0..MAX_CHAIN {
        if input.parse::<Option<Token![.]>>()?.is_none() {
            return Ok(law);
        }
        let modifier = name(input)?;
        let arguments = if input.peek(token::Paren) { arguments(input)? } else { Vec::new() };
        let place = Place::from(&modifier);
        law = Law { kind: LawKind::Modified(Box::new(law), modifier, arguments), place };
    }
    Err(law.place.error("this distribution has too many modifiers"))
}

fn conditional(input: ParseStream, arms: usize) -> Result<Law> {
    let place = Place::from(input.parse::<Token![if]>()?.span);
    if arms == MAX_CHAIN {
        return Err(place.error(format!("a chain of `else if` has at most {MAX_CHAIN} arms")));
    }
    let (condition, then) = (condition(input)?, branch(input)?);
    if input.parse::<Option<Token![else]>>()?.is_none() {
        return Err(place.error("this `if` needs an `else`, so that every row has a distribution"));
    }
    let otherwise =
        if input.peek(Token![if]) { conditional(input, arms + 1)? } else { branch(input)? };
    Ok(Law { kind: LawKind::If(condition, Box::new([then, otherwise])), place })
}

fn branch(input: ParseStream) -> Result<Law> {
    let inside;
    braced!(inside in input);
    let law = law(&inside)?;
    if !inside.is_empty() {
        return Err(inside.error("expected `}`: a branch holds one distribution, with no `;`"));
    }
    Ok(law)
}

fn named(input: ParseStream) -> Result<Law> {
    let start = input.span();
    // Parsed as a type's path, `G(eta)` could be taken for a function type.
    let mut written = TokenStream::new();
    let mut generic = false;
    while !input.is_empty() && !ends_path(input, generic) {
        generic |= input.peek(Token![<]);
        written.extend([input.parse::<TokenTree>()?]);
    }
    let path: syn::Path = syn::parse2(written).map_err(|_| {
        Place::from(start).error("expected a distribution and then `;`, as in `Normal(0, 1);`")
    })?;
    let place = since(start, input);
    let kind = if !input.peek(token::Paren) {
        LawKind::Named(path, Vec::new())
    } else if path.is_ident("Mixture") {
        let inside;
        parenthesized!(inside in input);
        LawKind::Mixture(inside.parse_terminated(component, Token![,])?.into_iter().collect())
    } else {
        LawKind::Named(path, arguments(input)?)
    };
    if input.cursor().ident().is_some_and(|(word, _)| word == "T") && input.peek2(token::Bracket) {
        return Err(input.error("truncation is written `.truncated(0, _)`, where `_` is open"));
    }
    Ok(Law { kind, place })
}

fn ends_path(input: ParseStream, generic: bool) -> bool {
    input.peek(token::Paren)
        || input.peek(Token![;])
        || input.peek(Token![.])
        || (input.peek(Token![,]) && !generic)
}

fn component(input: ParseStream) -> Result<(Expr, Law)> {
    let weight = expression(input)?;
    if input.parse::<Option<Token![=>]>>()?.is_none() {
        return Err(weight.place.error(
            "each component has a weight and a distribution: \
             `Mixture(w => Normal(a, 1), 1 - w => Normal(b, 1))`",
        ));
    }
    Ok((weight, law(input)?))
}
