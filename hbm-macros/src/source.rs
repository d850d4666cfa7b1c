//! A model's text as a saved fit records it. It must not change with the compiler or this crate.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The tokens, without doc comments. There is a space only between words, and after `;` and `{`.
pub fn text(tokens: TokenStream) -> String {
    let mut text = String::new();
    write(tokens, &mut text);
    text
}

fn write(tokens: TokenStream, text: &mut String) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '#' => {
                tokens.find(|token| matches!(token, TokenTree::Group(_)));
            }
            TokenTree::Punct(mark) if mark.as_char() == ';' => text.push_str("; "),
            TokenTree::Punct(mark) => text.push(mark.as_char()),
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace => ["{ ", "}"],
                    Delimiter::Bracket => ["[", "]"],
                    Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                };
                text.push_str(open);
                write(group.stream(), text);
                text.push_str(close);
            }
            word => {
                text.extend(
                    text.ends_with(|last: char| last.is_alphanumeric() || last == '_')
                        .then_some(' '),
                );
                text.push_str(&word.to_string());
            }
        }
    }
}
