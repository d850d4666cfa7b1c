//! Running text, and the user's doc comments as such. HTML in a comment is text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::math::Formula;

pub type Phrase = Vec<Inline>;

#[derive(Clone, PartialEq)]
pub enum Inline {
    Text(String),
    Stressed(String),
    Code(String),
    Math(Formula),
}

pub fn text(words: &str) -> Phrase {
    vec![Inline::Text(words.to_owned())]
}

pub fn code(name: &str) -> Phrase {
    vec![Inline::Code(name.to_owned())]
}

pub fn math(formula: impl Into<Formula>) -> Phrase {
    vec![Inline::Math(formula.into())]
}

/// The template, with the parts in place of its `{}`s.
pub fn phrase<const N: usize>(template: &str, parts: [Phrase; N]) -> Phrase {
    let parts = parts.into_iter().chain([Vec::new()]);
    template.split("{}").zip(parts).flat_map(|(words, part)| [text(words), part].concat()).collect()
}

/// "a, b and c".
pub fn listed(parts: impl IntoIterator<Item = Phrase>) -> Phrase {
    let mut parts: Vec<Phrase> = parts.into_iter().collect();
    match (parts.pop(), parts.is_empty()) {
        (Some(last), false) => phrase("{} and {}", [parts.join(&text(", ")[..]), last]),
        (only, _) => only.unwrap_or_default(),
    }
}

/// With the extensions that rustdoc turns on.
fn parse(source: &str) -> Parser<'_> {
    let lists = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    Parser::new_ext(source, lists | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH)
}

fn unindented(docs: &[String]) -> String {
    let lines = || docs.iter().flat_map(|comment| comment.split('\n'));
    let indent = |line: &str| line.find(|own| own != ' ');
    let least = lines().filter_map(indent).min().unwrap_or(0);
    lines().map(|line| line.get(least..).unwrap_or("")).collect::<Vec<_>>().join("\n")
}

/// The comments as Markdown in which no HTML is left.
pub fn for_rustdoc(docs: &[String]) -> String {
    let mut source = unindented(docs);
    let is_html = |event: &Event| matches!(event, Event::Html(_) | Event::InlineHtml(_));
    // What follows a piece of HTML may parse differently once that is text.
    while let Some(at) = parse(&source).into_offset_iter().find_map(|(event, range)| {
        Some(range.start + source[range].find('<').filter(|_| is_html(&event))?)
    }) {
        source.replace_range(at..=at, "&lt;");
    }
    source
}

/// Each paragraph, heading, item and line of code. A link keeps its address, as text.
pub fn paragraphs(docs: &[String]) -> Vec<Phrase> {
    let (source, mut paragraphs) = (for_rustdoc(docs), vec![Vec::new()]);
    let (mut stress, mut is_code, mut addresses) = (0, false, Vec::new());
    for event in parse(&source) {
        let current: &mut Phrase = paragraphs.last_mut().expect("there is always one");
        match event {
            Event::Text(lines) if is_code => paragraphs.extend(lines.lines().map(code)),
            Event::Text(words) if stress > 0 => current.push(Inline::Stressed(words.to_string())),
            Event::Text(words) => current.extend(text(&words)),
            Event::Code(name) => current.extend(code(&name)),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                current.extend(text(" "));
            }
            Event::Start(Tag::Emphasis | Tag::Strong) => stress += 1,
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => stress -= 1,
            Event::Start(Tag::Link { dest_url, .. }) => addresses.push(dest_url),
            Event::End(TagEnd::Link) => {
                let address = addresses.pop().filter(|own| !current.ends_with(&text(own)));
                current.extend(address.iter().flat_map(|own| text(&format!(" ({own})"))));
            }
            Event::Start(Tag::Image { .. } | Tag::Strikethrough | Tag::TableCell) => {}
            Event::Start(tag) => {
                is_code = matches!(tag, Tag::CodeBlock(_));
                paragraphs.push(Vec::new());
            }
            _ => {}
        }
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty() && *paragraph != code(""));
    paragraphs
}

/// The comments on one line.
pub fn description(docs: &[String]) -> Phrase {
    paragraphs(docs).join(&text(" ")[..])
}
