//! Expressions, by precedence climbing. Rust's grammar would admit far more than a model may use.

use proc_macro2::{Delimiter, Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Lit, LitStr, Result, Token, braced, bracketed, parenthesized, token};

use super::ast::{Access, Expr, ExprKind, Name};
use crate::errors::Place;

const MAX_HEIGHT: usize = 500;

/// Infix operators and how tightly they bind. A symbol comes before any that it starts with.
const INFIX: [(&str, u8); 12] = [
    ("||", 1),
    ("&&", 2),
    ("==", COMPARISON),
    ("!=", COMPARISON),
    ("<=", COMPARISON),
    (">=", COMPARISON),
    ("<", COMPARISON),
    (">", COMPARISON),
    ("+", 4),
    ("-", 4),
    ("*", 5),
    ("/", 5),
];
const COMPARISON: u8 = 3;

pub fn expression(input: ParseStream) -> Result<Expr> {
    infix(input, 0)
}

fn infix(input: ParseStream, loosest: u8) -> Result<Expr> {
    let mut left = prefixed(input)?;
    let mut compared = false;
    loop {
        reject_foreign_operator(input)?;
        let next = INFIX.into_iter().find(|(symbol, _)| starts_with(input, symbol));
        let Some((symbol, binding)) = next.filter(|&(_, binding)| binding >= loosest) else {
            return Ok(left);
        };
        if compared && binding == COMPARISON {
            return Err(input.error("comparisons do not chain: write `a < b && b < c`"));
        }
        compared = binding == COMPARISON;
        for _ in symbol.chars() {
            input.parse::<TokenTree>()?;
        }
        let right = infix(input, binding + 1)?;
        let place = left.place.to(right.place);
        left = build(ExprKind::Operator(symbol, vec![left, right]), place)?;
    }
}

fn starts_with(input: ParseStream, symbol: &str) -> bool {
    let rest = symbol.chars().try_fold(input.cursor(), |cursor, expected| {
        cursor.punct().filter(|(punct, _)| punct.as_char() == expected).map(|(_, rest)| rest)
    });
    rest.is_some()
}

fn reject_foreign_operator(input: ParseStream) -> Result<()> {
    if starts_with(input, "^") || starts_with(input, "**") {
        Err(input.error("there is no operator for powers: write `pow(x, 2)`"))
    } else if starts_with(input, "%") {
        Err(input.error("there is no `%` operator; for a matrix product, write `dot(x[i], beta)`"))
    } else if starts_with(input, "?") {
        Err(input.error("a choice is written `if c { a } else { b }`"))
    } else if starts_with(input, "=") && !starts_with(input, "==") && !starts_with(input, "=>") {
        Err(input.error("arguments have no names, and a comparison is written `==`"))
    } else if starts_with(input, ".*") || starts_with(input, "./") {
        Err(input.error("`*` and `/` already work element by element"))
    } else if starts_with(input, ".") && !starts_with(input, "..") {
        Err(input.error("a model has no methods or fields: write `exp(x)`, not `x.exp()`"))
    } else {
        Ok(())
    }
}

fn prefixed(input: ParseStream) -> Result<Expr> {
    let mut prefixes = Vec::new();
    // An invisible group is an expression from another macro, whose sign is its own.
    while input.cursor().group(Delimiter::None).is_none()
        && let Some(symbol) = ["-", "!"].into_iter().find(|symbol| starts_with(input, symbol))
    {
        prefixes.push((symbol, input.parse::<TokenTree>()?.span()));
    }
    prefixes.into_iter().rev().try_fold(primary(input)?, |operand, (symbol, span)| {
        let place = Place::from(span).to(operand.place);
        build(ExprKind::Operator(symbol, vec![operand]), place)
    })
}

fn primary(input: ParseStream) -> Result<Expr> {
    let start = input.span();
    let kind = if let Some((inside, ..)) = input.cursor().group(Delimiter::None) {
        input.parse::<TokenTree>()?;
        return expression.parse2(inside.token_stream());
    } else if input.peek(token::Paren) {
        let inside;
        parenthesized!(inside in input);
        whole(&inside)?.kind
    } else if input.peek(Token![if]) {
        return conditional(input);
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        ExprKind::Open
    } else if input.peek(LitStr) {
        ExprKind::Label(input.parse::<LitStr>()?.value())
    } else if input.peek(token::Bracket) {
        return Err(input.error(
            "a model has no array literals; a vector is a variable or data along a plate, as in \
             `let p[k in 0..3] = …;`",
        ));
    } else if input.peek(Lit) {
        ExprKind::Number(number(input)?)
    } else if input.peek(Token![::]) || (input.peek(Ident::peek_any) && input.peek2(Token![::])) {
        constant(input)?
    } else if !input.peek(Ident::peek_any) {
        return Err(input.error("expected a number, a name or `(`"));
    } else if input.peek2(token::Paren) {
        ExprKind::Call(name(input)?, arguments(input)?)
    } else {
        ExprKind::Access(access(input)?)
    };
    build(kind, since(start, input))
}

fn number(input: ParseStream) -> Result<f64> {
    let literal = input.parse::<Lit>()?;
    let value = match &literal {
        Lit::Int(whole) if is_numeric(whole.suffix()) => whole.base10_parse().ok(),
        Lit::Float(real) if is_numeric(real.suffix()) => real.base10_parse().ok(),
        _ => None,
    };
    value.filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        syn::Error::new(literal.span(), "expected a finite number; a product is written `2 * x`")
    })
}

/// Rust reads `2x` as 2 with a suffix, which must not silently lose the `x`.
fn is_numeric(suffix: &str) -> bool {
    ["", "f64", "f32", "u64", "u32", "i64", "i32", "usize"].contains(&suffix)
}

fn constant(input: ParseStream) -> Result<ExprKind> {
    let path = input.call(syn::Path::parse_mod_style)?;
    if input.peek(token::Paren) {
        return Ok(ExprKind::Function(path, arguments(input)?));
    }
    Ok(ExprKind::Constant(path))
}

/// A chain of `else if` is gathered in a loop, as it has no brackets to limit its length.
fn conditional(input: ParseStream) -> Result<Expr> {
    let mut arms = Vec::new();
    while let Some(keyword) = input.parse::<Option<Token![if]>>()? {
        arms.push((Place::from(keyword.span), condition(input)?, branch(input)?));
        if input.parse::<Option<Token![else]>>()?.is_none() {
            return Err(syn::Error::new(
                keyword.span,
                "this `if` needs an `else`, to have a value",
            ));
        }
    }
    let last = branch(input)?;
    let end = input.cursor().prev_span();
    arms.into_iter().rev().try_fold(last, |otherwise, (place, condition, then)| {
        build(ExprKind::If(vec![condition, then, otherwise]), place.to(end))
    })
}

/// An `if` inside a condition needs brackets, which limit how deeply the parser recurses.
pub fn condition(input: ParseStream) -> Result<Expr> {
    let ahead = input.fork();
    while !ahead.is_empty() && !ahead.peek(token::Brace) {
        if ahead.peek(Token![if]) {
            return Err(ahead.error("put this inner `if` in brackets"));
        }
        ahead.parse::<TokenTree>()?;
    }
    expression(input)
}

fn branch(input: ParseStream) -> Result<Expr> {
    let inside;
    braced!(inside in input);
    whole(&inside)
}

fn whole(input: ParseStream) -> Result<Expr> {
    let expr = expression(input)?;
    if input.is_empty() { Ok(expr) } else { Err(input.error("expected an operator before this")) }
}

pub fn arguments(input: ParseStream) -> Result<Vec<Expr>> {
    let inside;
    parenthesized!(inside in input);
    Ok(inside.parse_terminated(expression, Token![,])?.into_iter().collect())
}

pub fn access(input: ParseStream) -> Result<Access> {
    let name = name(input)?;
    let mut subscripts = Vec::new();
    while input.peek(token::Bracket) {
        let inside;
        bracketed!(inside in input);
        subscripts.push(subscript(&inside)?);
        if !inside.is_empty() {
            return Err(inside.error("expected `]`; each index has its own brackets: `y[j][i]`"));
        }
    }
    Ok(Access { place: since(name.span, input), name, subscripts })
}

fn subscript(input: ParseStream) -> Result<Expr> {
    let start = input.span();
    let kind = if input.parse::<Option<Token![..]>>()?.is_some() {
        ExprKind::All
    } else if input.peek(Ident::peek_any) && input.peek2(Token![in]) {
        let index = name(input)?;
        input.parse::<Token![in]>()?;
        ExprKind::Binder(index, Box::new(super::statement::plate_range(input)?))
    } else {
        return expression(input);
    };
    build(kind, since(start, input))
}

pub fn name(input: ParseStream) -> Result<Name> {
    if !input.peek(Ident::peek_any) {
        return Err(input.error("expected a name"));
    }
    let word = input.call(Ident::parse_any)?;
    let text = word.unraw().to_string();
    if ["self", "Self", "super", "crate", "_", "$crate"].contains(&text.as_str()) {
        return Err(syn::Error::new(word.span(), format!("`{text}` cannot be a name in a model")));
    }
    Ok(Name { text, span: word.span() })
}

/// From `start` to the last token that was taken.
pub fn since(start: Span, input: ParseStream) -> Place {
    Place::from(start).to(input.cursor().prev_span())
}

fn build(kind: ExprKind, place: Place) -> Result<Expr> {
    let height = 1 + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
    if height > MAX_HEIGHT {
        return Err(
            Place::from(place.last).error("this expression is too long; split it with `let`")
        );
    }
    Ok(Expr { kind, place, height })
}
