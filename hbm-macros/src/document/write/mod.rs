//! A page in each format. Every writer keeps the user's text as text.

pub mod html;
pub mod latex;
pub mod markdown;
mod mathml;
mod tex;

/// Control characters are spelt out, since XML and TeX refuse them.
fn printable(text: &str) -> String {
    let spell =
        |own: char| if own.is_control() { own.escape_debug().collect() } else { own.to_string() };
    text.chars().map(spell).collect()
}
