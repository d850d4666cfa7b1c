//! Formulas and text in the TeX that LaTeX, KaTeX and MathJax share.

use super::printable;
use crate::document::math::{Atom, Formula, Stem, Symbol, TIMES, command, pieces, plain, sign};
use crate::document::page::Equation;

/// The characters of a right side that fit across a page.
const LINE: usize = 76;

pub fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '#' | '%' | '&' | '_' => format!("\\{letter}"),
        '$' => r"\textdollar{}".to_owned(),
        '{' => r"\textbraceleft{}".to_owned(),
        '}' => r"\textbraceright{}".to_owned(),
        '\\' => r"\textbackslash{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        // These would join in a ligature, or be read by the command before them.
        '-' | '`' | '\'' | '[' | ']' | '*' => format!("{{{letter}}}"),
        _ if letter.is_ascii() => letter.to_string(),
        _ => command(letter).map_or(letter.to_string(), |own| format!(r"\({own}\)")),
    };
    printable(text).chars().map(escape).collect()
}

pub fn formula(formula: &[Atom]) -> String {
    formula.iter().map(atom).collect::<Vec<_>>().join(" ")
}

fn atom(atom: &Atom) -> String {
    match atom {
        Atom::Name(name, subscripts) => {
            let Symbol { stem, below, above } = Symbol::new(name, subscripts);
            let stem = match stem {
                Stem::Letter(letter) if letter.is_ascii() => letter.to_string(),
                Stem::Letter(letter) => command(letter).unwrap_or(format!(r"\textit{{{letter}}}")),
                Stem::Word(word) => upright(&word),
            };
            scripts(stem, &below, &above)
        }
        Atom::Word(word) => upright(word),
        Atom::Number(digits) => digits.clone(),
        Atom::Text(words) => format!(r"\text{{{}}}", escaped(words)),
        Atom::Sign(sign) => sign.tex.to_owned(),
        Atom::Scripts { base, below, above } => match base[..] {
            [Atom::Sign(sign)] => scripts(sign.tex.to_owned(), below, above),
            _ => scripts(format!("{{{}}}", formula(base)), below, above),
        },
        Atom::Root(inside) => format!(r"\sqrt{{{}}}", formula(inside)),
    }
}

fn upright(word: &str) -> String {
    let font = if word.chars().all(|own| own.is_ascii_alphanumeric() || own == '_') {
        "mathrm"
    } else {
        "text"
    };
    format!(r"\{font}{{{}}}", escaped(word))
}

fn scripts(base: String, below: &[Atom], above: &[Atom]) -> String {
    let scripts = [('_', below), ('^', above)].into_iter().filter(|(_, own)| !own.is_empty());
    scripts.fold(base, |text, (mark, own)| format!("{text}{mark}{{{}}}", formula(own)))
}

/// About how many characters wide it is set: Greek letters are one, and scripts are small.
pub fn width(formula: &[Atom]) -> usize {
    let of = |atom: &Atom| match atom {
        Atom::Name(name, subscripts) => {
            let Symbol { stem, below, above } = Symbol::new(name, subscripts);
            let stem = if let Stem::Word(word) = stem { word.chars().count() } else { 1 };
            stem + (3 * width(&below).max(width(&above))).div_ceil(4)
        }
        Atom::Scripts { base, below, above } => {
            width(base) + (3 * width(below).max(width(above))).div_ceil(4)
        }
        _ if *atom == TIMES => 0,
        _ => plain(std::slice::from_ref(atom)).chars().count(),
    };
    formula.iter().map(of).sum()
}

/// Lines that fit `room`, of which all but the first are indented.
fn wrapped(parts: impl Iterator<Item = Formula>, room: usize) -> String {
    let mut lines: Vec<Formula> = Vec::new();
    for part in parts {
        match lines.last_mut().filter(|line| width(line) + width(&part) <= room) {
            Some(line) => line.extend(part),
            None => lines.push(part),
        }
    }
    lines.iter().map(|line| formula(line)).collect::<Vec<_>>().join(" {} \\\\\n  & \\qquad ")
}

/// Rows for an `align` or `aligned` environment.
pub fn equations(equations: &[Equation]) -> String {
    let ranges = equations.iter().map(|own| width(&own.range)).max().unwrap_or(0);
    let row = |Equation { left, right, range }: &Equation| {
        let right =
            wrapped(pieces(right).map(Vec::from), (LINE + 12).saturating_sub(ranges).max(LINE / 2));
        let range =
            if range.is_empty() { String::new() } else { format!(" && {}", formula(range)) };
        format!("{} &{right}{range}", formula(left))
    };
    equations.iter().map(row).collect::<Vec<_>>().join(" \\\\\n")
}

/// The same for a product, whose factors stay whole if they fit on a line.
pub fn product(left: &[Atom], factors: &[Formula]) -> String {
    let signed = factors.iter().enumerate().map(|(at, factor)| {
        (at > 0).then(|| sign("×")).into_iter().chain(factor.clone()).collect::<Formula>()
    });
    let parts = [left.to_vec()].into_iter().chain(signed).flat_map(|part| match width(&part) {
        ..=LINE => vec![part],
        _ => pieces(&part)
            .flat_map(|own| own.split_inclusive(|atom| *atom == TIMES))
            .map(Vec::from)
            .collect(),
    });
    format!("&{}", wrapped(parts, LINE + 16))
}
