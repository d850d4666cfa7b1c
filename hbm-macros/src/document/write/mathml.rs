//! Formulas as MathML Core, which browsers draw with no script.

use super::html::escaped;
use crate::document::math::{Atom, Class, Sign, Stem, Symbol, TIMES, pieces};

/// One that stays on a line of text.
pub fn inline(formula: &[Atom]) -> String {
    format!("<math>{}</math>", atoms(formula, false))
}

/// One that may wrap. A browser breaks lines only between `math` elements.
pub fn display(formula: &[Atom]) -> String {
    let pieces = pieces(formula).flat_map(|piece| piece.split_inclusive(|atom| *atom == TIMES));
    pieces
        .map(|piece| format!("<math displaystyle=\"true\">{}</math>", atoms(piece, false)))
        .collect()
}

fn atoms(formula: &[Atom], is_script: bool) -> String {
    formula.iter().map(|own| atom(own, is_script)).collect()
}

fn atom(atom: &Atom, is_script: bool) -> String {
    match atom {
        Atom::Name(name, subscripts) => {
            let Symbol { stem, below, above } = Symbol::new(name, subscripts);
            let stem = match stem {
                Stem::Letter(letter) => format!("<mi>{letter}</mi>"),
                Stem::Word(word) => upright(&word),
            };
            scripts(["msub", "msup", "msubsup"], stem, &below, &above)
        }
        Atom::Word(word) => upright(word),
        Atom::Number(digits) => format!("<mn>{digits}</mn>"),
        Atom::Text(words) => format!("<mtext>{}</mtext>", escaped(words).replace(' ', "\u{a0}")),
        Atom::Sign(own) => sign(own, is_script),
        Atom::Scripts { base, below, above } => {
            let tags = match base[..] {
                [Atom::Sign(Sign { class: Class::Large, .. })] => ["munder", "mover", "munderover"],
                _ => ["msub", "msup", "msubsup"],
            };
            scripts(tags, row(base, is_script), below, above)
        }
        Atom::Root(inside) => format!("<msqrt>{}</msqrt>", atoms(inside, is_script)),
    }
}

fn upright(word: &str) -> String {
    let variant = if word.chars().count() == 1 { " mathvariant=\"normal\"" } else { "" };
    format!("<mi{variant}>{}</mi>", escaped(word))
}

fn sign(sign: &Sign, is_script: bool) -> String {
    let glyph = escaped(sign.glyph);
    match sign.class {
        Class::Space => "<mspace width=\"0.2em\"></mspace>".to_owned(),
        Class::Large => format!("<mo>{glyph}</mo>"),
        // As an operator, a bracket would stretch and take space.
        _ if is_script || sign.class == Class::Tight => upright(sign.glyph),
        Class::Infix => format!("<mo form=\"infix\" stretchy=\"false\">{glyph}</mo>"),
        _ => format!("<mo>{glyph}</mo>"),
    }
}

fn row(formula: &[Atom], is_script: bool) -> String {
    match formula {
        [only] => atom(only, is_script),
        _ => format!("<mrow>{}</mrow>", atoms(formula, is_script)),
    }
}

fn scripts(tags: [&str; 3], base: String, below: &[Atom], above: &[Atom]) -> String {
    let (tag, scripts) = match (below, above) {
        ([], []) => return base,
        (_, []) => (tags[0], row(below, true)),
        ([], _) => (tags[1], row(above, true)),
        _ => (tags[2], row(below, true) + &row(above, true)),
    };
    format!("<{tag}>{base}{scripts}</{tag}>")
}
