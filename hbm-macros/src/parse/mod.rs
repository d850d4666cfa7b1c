//! Tokens to syntax. Each statement is parsed alone, so that one mistake hides no other.

pub mod ast;
mod expression;
mod law;
mod statement;

use std::iter::Peekable;

use proc_macro2::{Delimiter, Punct, Spacing, Span, TokenStream, TokenTree, token_stream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

use crate::errors::Errors;
use ast::{Program, Statement, StatementKind};

/// How deeply brackets may nest, so that no stage overflows its stack.
const MAX_NESTING: usize = 64;

type Tokens = Peekable<token_stream::IntoIter>;

pub fn program(source: TokenStream, errors: &mut Errors) -> Program {
    let mut program = Program::default();
    match too_deep(source.clone(), 0) {
        Some(span) => {
            errors.add(span, "brackets are nested too deeply here; name the inner part with `let`");
        }
        None => program.statements = block(source, &mut program, errors),
    }
    program
}

fn too_deep(tokens: TokenStream, depth: usize) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) if depth == MAX_NESTING => Some(group.span_open()),
        TokenTree::Group(group) => too_deep(group.stream(), depth + 1),
        _ => None,
    })
}

fn block(source: TokenStream, program: &mut Program, errors: &mut Errors) -> Vec<Statement> {
    let mut tokens = source.into_iter().peekable();
    let mut statements = Vec::new();
    loop {
        let docs = docs(&mut tokens, &mut program.docs, errors);
        let kind = match tokens.peek() {
            None => return statements,
            Some(token) if is_punct(token, ';') => tokens.next().and(None),
            Some(TokenTree::Ident(word)) if word == "for" => plate(&mut tokens, program, errors),
            Some(_) => {
                let (line, _) = take_until(&mut tokens, |token| is_punct(token, ';'));
                let parsed = errors.keep(statement::statement.parse2(line.clone()));
                parsed.or_else(|| lose(line, program))
            }
        };
        statements.extend(kind.map(|kind| Statement { docs, kind }));
    }
}

/// Gives up on some tokens, and notes their words.
fn lose<T>(tokens: TokenStream, program: &mut Program) -> Option<T> {
    for token in tokens {
        match token {
            TokenTree::Group(group) => _ = lose::<T>(group.stream(), program),
            TokenTree::Ident(word) => _ = program.lost.insert(word.unraw().to_string()),
            _ => {}
        }
    }
    None
}

fn plate(tokens: &mut Tokens, program: &mut Program, errors: &mut Errors) -> Option<StatementKind> {
    let start = tokens.peek()?.span();
    let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let (written, end) = take_until(tokens, |token| is_body(token) || is_punct(token, ';'));
    let Some(TokenTree::Group(body)) = end else {
        errors.add(start, "a loop's body goes in braces: `for j in 1..m { … }`");
        return lose(written, program);
    };
    let header = errors.keep(statement::loop_header.parse2(written.clone()));
    let statements = block(body.stream(), program, errors);
    let parsed = header.map(|(index, range)| StatementKind::Loop(index, range, statements));
    parsed.or_else(|| lose(written.into_iter().chain(body.stream()).collect(), program))
}

/// The tokens before an end, and that end. A `;` is put after them, so that an error about what
/// is missing has a place to point at.
fn take_until(
    tokens: &mut Tokens,
    is_end: impl Fn(&TokenTree) -> bool,
) -> (TokenStream, Option<TokenTree>) {
    let mut taken: Vec<_> = std::iter::from_fn(|| tokens.next_if(|token| !is_end(token))).collect();
    let end = tokens.next();
    let mut stop = Punct::new(';', Spacing::Alone);
    stop.set_span(end.as_ref().or(taken.last()).map_or_else(Span::call_site, TokenTree::span));
    taken.push(stop.into());
    (taken.into_iter().collect(), end)
}

/// The `///` lines before a statement. `//!` lines go to `model_docs`.
fn docs(tokens: &mut Tokens, model_docs: &mut Vec<String>, errors: &mut Errors) -> Vec<String> {
    let mut docs = Vec::new();
    while let Some(hash) = tokens.next_if(|token| is_punct(token, '#')) {
        let inner = tokens.next_if(|token| is_punct(token, '!')).is_some();
        let text = match tokens.next_if(|token| matches!(token, TokenTree::Group(_))) {
            Some(TokenTree::Group(group)) => doc_text.parse2(group.stream()).ok(),
            _ => None,
        };
        match text {
            Some(text) if inner => model_docs.push(text),
            Some(text) => docs.push(text),
            None => {
                errors.add(hash.span(), "a model takes no attributes; comments start with `//`")
            }
        }
    }
    docs
}

fn doc_text(input: ParseStream) -> syn::Result<String> {
    if input.parse::<Ident>()? != "doc" {
        return Err(input.error("expected a doc comment"));
    }
    input.parse::<Token![=]>()?;
    Ok(input.parse::<LitStr>()?.value())
}

fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}
