//! One statement, or one loop's header, each followed by `;`.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, LitInt, LitStr, Result, Token, bracketed, parenthesized, token};

use super::ast::{Expr, ExprKind, Members, Name, Range, StatementKind};
use super::expression::{access, expression, name, since};
use super::law::law;
use crate::errors::Place;

const RANGES: &str = "write `1..m`, `1..=m` or `0..m`, which all mean m groups; `0..4` or `1..=4` \
                      for a fixed size; or the name of a column of labels";

pub fn statement(input: ParseStream) -> Result<StatementKind> {
    let kind = match keyword(input).as_deref() {
        Some("let") => binding(input)?,
        Some("factor") => StatementKind::Factor(name(input)?, expression(input)?),
        Some("data" | "parameters" | "model" | "transformed" | "generated" | "functions")
            if input.peek2(token::Brace) || input.peek3(token::Brace) =>
        {
            return Err(input.error(
                "a model has no blocks or declarations: write only its `~` and `let` statements",
            ));
        }
        Some("target") if input.peek2(Token![+=]) => {
            return Err(input.error("to add to the log prior, write `factor expr;`"));
        }
        Some("data") => names(input).map(|(place, names)| StatementKind::Data(place, names))?,
        Some("missing") => {
            names(input).map(|(place, names)| StatementKind::Missing(place, names))?
        }
        Some("plate") => plate(input)?,
        Some("if") => {
            return Err(input.error(
                "`if` chooses a value or a distribution, not a statement: \
                 `y[i] ~ if x[i] > 0 { Normal(a, 1) } else { Cauchy(b, 1) };`",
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

/// The first word, unless it is being defined: `data`, `plate` and the like are also fine names.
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
    let name = &target.name;
    if input.peek(token::Paren) {
        return Err(input.error(format!(
            "the left side of `~` is a name, not a call of `{name}`: transform the column before \
             binding it, or use a distribution such as `LogNormal`"
        )));
    }
    if !input.peek(Token![~]) {
        return Err(input.error(format!(
            "expected `~`: write `{name} ~ Normal(0, 1);` for a random variable, or `let {name} = …;` \
             for a derived one"
        )));
    }
    input.parse::<Token![~]>()?;
    Ok(StatementKind::Random(target, law(input)?))
}

/// A `data` or `missing` line.
fn names(input: ParseStream) -> Result<(Place, Vec<Name>)> {
    let keyword = name(input)?;
    let mut names = vec![name(input)?];
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.peek(Token![;]) {
        names.push(name(input)?);
    }
    if input.peek(token::Bracket) {
        return Err(input.error(format!("a `{keyword}` line lists bare names: `{keyword} y, x;`")));
    }
    Ok((keyword.span.into(), names))
}

fn plate(input: ParseStream) -> Result<StatementKind> {
    name(input)?;
    let plate = name(input)?;
    input.parse::<Token![=]>()?;
    let list;
    let members = if input.peek(token::Paren) {
        parenthesized!(list in input);
        Members::Key(list.parse_terminated(name, Token![,])?.into_iter().collect())
    } else if input.peek(token::Bracket) {
        bracketed!(list in input);
        let labels = list.parse_terminated(|label| label.parse::<LitStr>(), Token![,])?;
        Members::Labels(labels.iter().map(|label| (label.value(), label.span())).collect())
    } else {
        return Err(input.error(
            "expected labels, as in `[\"age\", \"income\"]`, or the columns of a key, as in \
             `(country, device)`",
        ));
    };
    Ok(StatementKind::Plate(plate, members))
}

pub fn loop_header(input: ParseStream) -> Result<(Name, Range)> {
    input.parse::<Token![for]>()?;
    if !input.peek(Ident::peek_any) || !input.peek2(Token![in]) {
        return Err(input.error("a loop is written `for j in 1..m { … }`"));
    }
    let index = name(input)?;
    input.parse::<Token![in]>()?;
    let range = plate_range(input)?;
    input.parse::<Token![;]>()?;
    Ok((index, range))
}

/// What follows `in`, up to a `;` or the end.
pub fn plate_range(input: ParseStream) -> Result<Range> {
    let is_done = |input: ParseStream| input.is_empty() || input.peek(Token![;]);
    let (written, start) = (input.fork(), input.span());
    while !is_done(input) {
        input.parse::<TokenTree>()?;
    }
    let place = since(start, input);
    match range(&written, place).ok().flatten().filter(|_| is_done(&written)) {
        Some(range) => range.map_err(|message| place.error(message)),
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
