//! One statement, or one loop's header, each followed by `;`.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, LitInt, LitStr, Result, Token, bracketed, token};

use super::ast::{Expr, ExprKind, Law, Name, Range, StatementKind};
use super::expression::{access, arguments, expression, name, since};
use crate::errors::Place;

const RANGES: &str = "write `1..m`, `1..=m` or `0..m`, which all mean m groups; `0..4` or `1..=4` \
                      for a fixed size; or the name of a column of labels";

pub fn statement(input: ParseStream) -> Result<StatementKind> {
    let kind = match keyword(input).as_deref() {
        Some("let") => binding(input)?,
        Some("factor") => StatementKind::Factor(name(input)?, expression(input)?),
        Some("data") => data_line(input)?,
        Some("plate") => plate(input)?,
        Some("if") => {
            return Err(input.error(
                "`if` chooses a value, not a statement: `y[i] ~ Normal(if x[i] > 0 { a } else { b }, 1);`",
            ));
        }
        _ => random(input)?,
    };
    if !input.peek(Token![;]) {
        return Err(input.error("expected `;` before this"));
    }
    input.parse::<Token![;]>()?;
    Ok(kind)
}

/// The first word, unless it is being defined: `data`, `factor` and `plate` are also fine names.
fn keyword(input: ParseStream) -> Option<String> {
    let defined = input.peek2(Token![~]) || input.peek2(token::Bracket);
    input.cursor().ident().filter(|_| !defined).map(|(word, _)| word.to_string())
}

fn binding(input: ParseStream) -> Result<StatementKind> {
    input.parse::<Token![let]>()?;
    let target = access(input)?;
    if input.peek(Token![~]) {
        return Err(input.error("a random variable takes no `let`: write `x ~ Normal(0, 1);`"));
    }
    input.parse::<Token![=]>()?;
    Ok(StatementKind::Let(target, expression(input)?))
}

fn random(input: ParseStream) -> Result<StatementKind> {
    let target = access(input)?;
    if !input.peek(Token![~]) {
        let name = &target.name;
        return Err(input.error(format!(
            "expected `~`: write `{name} ~ Normal(0, 1);` for a random variable, or `let {name} = …;` \
             for a derived one"
        )));
    }
    input.parse::<Token![~]>()?;
    Ok(StatementKind::Random(target, law(input)?))
}

fn law(input: ParseStream) -> Result<Law> {
    let start = input.span();
    // Parsed as a type's path, `G(eta)` could be taken for a function type.
    let mut written = TokenStream::new();
    while ![input.peek(token::Paren), input.peek(Token![;]), input.peek(Token![.])].contains(&true)
    {
        written.extend([input.parse::<TokenTree>()?]);
    }
    let path = syn::parse2(written).map_err(|_| {
        Place::from(start).error("expected a distribution and then `;`, as in `Normal(0, 1);`")
    })?;
    let place = since(start, input);
    let arguments = if input.peek(token::Paren) { arguments(input)? } else { Vec::new() };
    if input.parse::<Option<Token![.]>>()?.is_some() {
        let method = name(input)?;
        return Err(Place::from(&method).error(match method.text.as_str() {
            "truncated" => "truncation is not supported yet; for a positive variable there are \
                            `HalfNormal` and `HalfCauchy`"
                .to_owned(),
            _ => format!("a distribution has no method `{method}`"),
        }));
    }
    Ok(Law { path, place, arguments })
}

fn data_line(input: ParseStream) -> Result<StatementKind> {
    let keyword = name(input)?;
    let mut names = vec![name(input)?];
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.peek(Token![;]) {
        names.push(name(input)?);
    }
    if input.peek(token::Bracket) {
        return Err(input.error("a `data` line lists bare names: `data y, sigma;`"));
    }
    Ok(StatementKind::Data(keyword.span.into(), names))
}

fn plate(input: ParseStream) -> Result<StatementKind> {
    name(input)?;
    let plate = name(input)?;
    input.parse::<Token![=]>()?;
    let list;
    bracketed!(list in input);
    let labels = list.parse_terminated(|label| label.parse::<LitStr>(), Token![,])?;
    Ok(StatementKind::Plate(plate, labels.iter().map(|l| (l.value(), l.span())).collect()))
}

pub fn loop_header(input: ParseStream) -> Result<(Name, Range)> {
    input.parse::<Token![for]>()?;
    if !input.peek(Ident::peek_any) || !input.peek2(Token![in]) {
        return Err(input.error("a loop is written `for j in 1..m { … }`"));
    }
    let index = name(input)?;
    input.parse::<Token![in]>()?;

    let written = input.fork();
    let start = input.span();
    while !input.peek(Token![;]) {
        input.parse::<TokenTree>()?;
    }
    let place = since(start, input);
    input.parse::<Token![;]>()?;
    let range = range(&written, place).ok().flatten().filter(|_| written.peek(Token![;]));
    match range {
        Some(Ok(range)) => Ok((index, range)),
        Some(Err(message)) => Err(place.error(message)),
        None => Err(place.error(format!("this is not a plate: {RANGES}"))),
    }
}

/// None for a range of no known form, and a message for a fixed range that is wrong.
fn range(input: ParseStream, place: Place) -> Result<Option<std::result::Result<Range, String>>> {
    if !input.peek(LitInt) {
        return Ok(Some(Ok(Range::Named(name(input)?))));
    }
    let first = input.parse::<LitInt>()?.base10_parse()?;
    let inclusive = input.parse::<Option<Token![..=]>>()?.is_some();
    if !inclusive {
        input.parse::<Token![..]>()?;
    }
    let Expr { kind, .. } = expression(input)?;
    Ok(match (first, inclusive, kind) {
        (0, false, ExprKind::Access(size)) | (1, _, ExprKind::Access(size)) => {
            Some(Ok(Range::Numbered { first, size }))
        }
        (0, false, ExprKind::Number(size)) | (1, true, ExprKind::Number(size)) => {
            Some(fixed(first, size, place))
        }
        (1, false, ExprKind::Number(size)) => Some(Err(format!(
            "`1..{size}` is ambiguous, as Rust would stop before {size}: for {size} members write \
             `1..={size}` or `0..{size}`"
        ))),
        _ => None,
    })
}

fn fixed(first: usize, size: f64, place: Place) -> std::result::Result<Range, String> {
    if size.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(&size) {
        Ok(Range::Fixed { first, size: size as usize, place })
    } else {
        Err(format!("a plate's size must be a whole number from 1 to {}", u32::MAX))
    }
}
