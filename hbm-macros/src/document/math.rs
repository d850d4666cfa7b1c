//! Mathematics, in no particular format.

/// Brackets are atoms like any other, so that a line can break between them.
pub type Formula = Vec<Atom>;

#[derive(Clone, PartialEq)]
pub enum Atom {
    /// One of the model's names, and its subscripts.
    Name(String, Vec<Formula>),
    /// An upright name.
    Word(String),
    Number(String),
    /// Words, with their spaces.
    Text(String),
    Sign(Sign),
    Scripts {
        base: Formula,
        below: Formula,
        above: Formula,
    },
    Root(Formula),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Sign {
    pub glyph: &'static str,
    pub tex: &'static str,
    pub class: Class,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// It has space on both sides.
    Infix,
    /// It has space after it.
    Separator,
    Tight,
    Large,
    Space,
}

/// A name as it is typeset.
pub struct Symbol {
    pub stem: Stem,
    pub below: Formula,
    pub above: Formula,
}

pub enum Stem {
    Letter(char),
    Word(String),
}

pub const NEGATIVE: Atom = Atom::Sign(Sign { glyph: "−", tex: "{-}", class: Class::Tight });
pub const ABSOLUTE: Atom = Atom::Sign(Sign { glyph: "|", tex: r"\vert", class: Class::Tight });
/// Stands for every member, as a subscript.
pub const EVERY: Atom = Atom::Sign(Sign { glyph: "•", tex: r"{\bullet}", class: Class::Tight });
/// Multiplies by standing side by side.
pub const TIMES: Atom = Atom::Sign(Sign { glyph: "·", tex: r"\,", class: Class::Space });

#[rustfmt::skip]
const SIGNS: &[(Class, &[(&str, &str)])] = &[
    (Class::Infix, &[
        ("+", "+"), ("−", "-"), ("·", r"\cdot"), ("×", r"\times"), ("=", "="), ("≠", r"\neq"),
        ("<", "<"), (">", ">"), ("≤", r"\leq"), ("≥", r"\geq"), ("≈", r"\approx"), ("∼", r"\sim"),
        ("∝", r"\propto"), ("∈", r"\in"), ("∣", r"\mid"), ("∧", r"\land"), ("∨", r"\lor"), (":", ":"),
    ]),
    (Class::Separator, &[(",", ",")]),
    (Class::Tight, &[
        ("(", "("), (")", ")"), ("[", "["), ("]", "]"), ("{", r"\lbrace"), ("}", r"\rbrace"),
        ("/", "/"), ("¬", r"\neg"), ("…", r"\ldots"), ("∞", r"\infty"), ("⊤", r"\top"),
        ("ℝ", r"\mathbb{R}"), ("Φ", r"\Phi"), ("Γ", r"\Gamma"),
    ]),
    (Class::Large, &[("∏", r"\prod"), ("∑", r"\sum")]),
];

/// The Greek letters that have a command in TeX, which is also how a model spells them.
#[rustfmt::skip]
const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ε'), ("zeta", 'ζ'),
    ("eta", 'η'), ("theta", 'θ'), ("iota", 'ι'), ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'),
    ("nu", 'ν'), ("xi", 'ξ'), ("pi", 'π'), ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'),
    ("upsilon", 'υ'), ("phi", 'φ'), ("chi", 'χ'), ("psi", 'ψ'), ("omega", 'ω'), ("Gamma", 'Γ'),
    ("Delta", 'Δ'), ("Theta", 'Θ'), ("Lambda", 'Λ'), ("Xi", 'Ξ'), ("Pi", 'Π'), ("Sigma", 'Σ'),
    ("Phi", 'Φ'), ("Psi", 'Ψ'), ("Omega", 'Ω'),
];

/// Joins atoms and formulas into one formula.
macro_rules! formula {
    ($($part:expr),* $(,)?) => {
        [$($crate::document::math::Formula::from($part)),*].concat()
    };
}
pub(crate) use formula;

impl From<Atom> for Formula {
    fn from(atom: Atom) -> Self {
        vec![atom]
    }
}

fn find_sign(glyph: &str) -> Option<Sign> {
    SIGNS.iter().find_map(|&(class, signs)| {
        let &(glyph, tex) = signs.iter().find(|(own, _)| *own == glyph)?;
        Some(Sign { glyph, tex, class })
    })
}

pub fn sign(glyph: &str) -> Atom {
    Atom::Sign(find_sign(glyph).expect("the sign is listed"))
}

/// The TeX command for a Greek letter or a sign outside ASCII.
pub fn command(letter: char) -> Option<String> {
    let greek = GREEK.iter().find(|(_, own)| *own == letter).map(|(name, _)| format!("\\{name}"));
    greek.or_else(|| Some(find_sign(&letter.to_string())?.tex.to_owned()))
}

pub fn bracketed(inside: Formula) -> Formula {
    formula![sign("("), inside, sign(")")]
}

pub fn commas(parts: impl IntoIterator<Item = Formula>) -> Formula {
    parts.into_iter().collect::<Vec<_>>().join(&sign(","))
}

pub fn raised(base: Formula, above: Formula) -> Atom {
    Atom::Scripts { base, below: Vec::new(), above }
}

/// The stretches between the places where a line may break.
pub fn pieces(formula: &[Atom]) -> impl Iterator<Item = &[Atom]> {
    formula.split_inclusive(|atom| match atom {
        Atom::Sign(Sign { glyph, class, .. }) => {
            matches!((*glyph, class), ("+" | "−" | "∧" | "∨", Class::Infix) | (",", _))
        }
        other => matches!(other, Atom::Text(words) if words.ends_with(' ')),
    })
}

/// On one line of text, with names as the model spells them.
pub fn plain(formula: &[Atom]) -> String {
    let grouped = |part: &[Atom]| match part {
        [_] | [NEGATIVE, _] => plain(part),
        _ => format!("({})", plain(part)),
    };
    let spell = |atom: &Atom| match atom {
        Atom::Name(name, subscripts) => {
            subscripts.iter().fold(name.clone(), |text, own| format!("{text}[{}]", plain(own)))
        }
        Atom::Word(text) | Atom::Number(text) | Atom::Text(text) => text.clone(),
        Atom::Sign(Sign { glyph, class: Class::Infix | Class::Space, .. }) => format!(" {glyph} "),
        Atom::Sign(Sign { glyph, class: Class::Tight, .. }) => (*glyph).to_owned(),
        Atom::Sign(Sign { glyph, .. }) => format!("{glyph} "),
        Atom::Scripts { base, below, above } => {
            let above =
                if above.is_empty() { String::new() } else { format!("^{}", grouped(above)) };
            plain(base) + &plain(below) + &above
        }
        Atom::Root(inside) => format!("√{}", grouped(inside)),
    };
    formula.iter().map(spell).collect()
}

impl Atom {
    pub fn name(text: &str) -> Self {
        Self::Name(text.to_owned(), Vec::new())
    }

    pub fn text(words: &str) -> Self {
        Self::Text(words.to_owned())
    }

    pub fn word(name: &str) -> Self {
        Self::Word(name.to_owned())
    }
}

fn letter(name: &str) -> Option<char> {
    let greek = GREEK.iter().find(|(own, _)| *own == name).map(|&(_, letter)| letter);
    greek.or(name.parse().ok().filter(|&own: &char| own.is_alphabetic()))
}

impl Symbol {
    /// `theta` is θ, `g0` is g₀, and `tau_a` has a subscript a. Any other name is a word.
    pub fn new(name: &str, subscripts: &[Formula]) -> Self {
        let at = name.find(|own: char| own == '_' || own.is_ascii_digit()).unwrap_or(name.len());
        let suffix = name[at..].strip_prefix('_').unwrap_or(&name[at..]);
        // A subscript's own subscripts are in brackets, as smaller type is hard to read.
        let mut below: Vec<Formula> = subscripts.iter().map(|own| flattened(own)).collect();
        let Some(stem) = letter(&name[..at]).filter(|_| at == name.len() || !suffix.is_empty())
        else {
            return Self { stem: Stem::Word(name.to_owned()), below: commas(below), above: vec![] };
        };
        let mut above = Vec::new();
        match suffix {
            "" => {}
            _ if suffix.bytes().all(|own| own.is_ascii_digit()) => {
                below.insert(0, vec![Atom::Number(suffix.to_owned())]);
            }
            _ if letter(suffix).is_some() => below.insert(0, vec![Atom::name(suffix)]),
            _ if below.is_empty() => below.push(vec![Atom::word(suffix)]),
            _ => above.push(Atom::word(suffix)),
        }
        Self { stem: Stem::Letter(stem), below: commas(below), above }
    }
}

fn flattened(subscript: &[Atom]) -> Formula {
    match subscript {
        [Atom::Name(name, inner)] if !inner.is_empty() => {
            let inner = commas(inner.iter().map(|own| flattened(own)));
            formula![Atom::name(name), sign("["), inner, sign("]")]
        }
        _ => subscript.to_vec(),
    }
}
