//! Expressions and distributions, as a statistician writes them.

use super::math::{
    ABSOLUTE, Atom, EVERY, Formula, NEGATIVE, Stem, Symbol, TIMES, bracketed, commas, formula,
    raised, sign,
};
use crate::parse::ast::{Access, Expr, ExprKind, Law, LawKind};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Comparison,
    Sum,
    Negation,
    Quotient,
    Product,
    Atom,
}

type Term = (Formula, Binding);

pub fn expression(expr: &Expr) -> Formula {
    term(expr).0
}

pub fn access(access: &Access) -> Atom {
    Atom::Name(access.name.text.clone(), access.subscripts.iter().map(expression).collect())
}

/// The expression, in brackets if it is looser than `least`.
fn operand(expr: &Expr, least: Binding) -> Formula {
    let (formula, binding) = term(expr);
    if binding < least { bracketed(formula) } else { formula }
}

fn term(expr: &Expr) -> Term {
    let atom = match &expr.kind {
        ExprKind::Number(value) => return magnitude(*value),
        ExprKind::Operator(symbol, operands) => return operation(symbol, operands),
        ExprKind::Call(name, arguments) => return call(&name.text, arguments),
        ExprKind::Function(path, arguments) => {
            return (applied(last_segment(path), arguments), Binding::Atom);
        }
        ExprKind::If(parts) => {
            let [condition, then, otherwise] = [0, 1, 2].map(|at| expression(&parts[at]));
            return (bracketed(choice(condition, then, otherwise)), Binding::Atom);
        }
        ExprKind::Label(label) => Atom::text(label),
        ExprKind::All | ExprKind::Open => EVERY,
        ExprKind::Binder(index, _) => Atom::name(&index.text),
        ExprKind::Constant(path) => last_segment(path),
        ExprKind::Access(own) => access(own),
    };
    (vec![atom], Binding::Atom)
}

pub fn number(value: f64) -> Formula {
    let size = if value.is_finite() { magnitude(value.abs()).0 } else { vec![sign("∞")] };
    if value < 0.0 { formula![NEGATIVE, size] } else { size }
}

fn magnitude(value: f64) -> Term {
    if value == 0.0 || (1e-4..1e6).contains(&value) {
        return (vec![Atom::Number(value.to_string())], Binding::Atom);
    }
    let scientific = format!("{value:e}");
    let (digits, exponent) = scientific.split_once('e').expect("it has an exponent");
    let power = raised(number(10.0), number(exponent.parse().expect("it is a whole number")));
    match digits {
        "1" => (vec![power], Binding::Product),
        _ => (formula![Atom::Number(digits.to_owned()), sign("×"), power], Binding::Quotient),
    }
}

fn operation(symbol: &str, operands: &[Expr]) -> Term {
    let infix = |glyph, [left, own, right]: [Binding; 3]| {
        (formula![operand(&operands[0], left), sign(glyph), operand(&operands[1], right)], own)
    };
    let comparison = |glyph| infix(glyph, [Binding::Sum, Binding::Comparison, Binding::Sum]);
    match (symbol, operands) {
        ("-", [only]) => (formula![NEGATIVE, operand(only, Binding::Quotient)], Binding::Negation),
        ("!", [only]) => (formula![sign("¬"), operand(only, Binding::Atom)], Binding::Negation),
        ("*", [left, right]) => product(left, right),
        ("/", _) => infix("/", [Binding::Negation, Binding::Quotient, Binding::Atom]),
        ("+", _) => infix("+", [Binding::Sum, Binding::Sum, Binding::Quotient]),
        ("-", _) => infix("−", [Binding::Sum, Binding::Sum, Binding::Quotient]),
        ("||", _) => infix("∨", [Binding::Or; 3]),
        ("&&", _) => infix("∧", [Binding::And; 3]),
        ("==", _) => comparison("="),
        ("!=", _) => comparison("≠"),
        ("<=", _) => comparison("≤"),
        (">=", _) => comparison("≥"),
        _ => comparison(symbol),
    }
}

/// Letters stand side by side. Words and numbers need a dot between them.
fn product(left: &Expr, right: &Expr) -> Term {
    let (left, binding) = match term(left) {
        (formula, Binding::Negation) => (formula, Binding::Negation),
        (formula, Binding::Product | Binding::Atom) => (formula, Binding::Product),
        (formula, _) => (bracketed(formula), Binding::Product),
    };
    let right = operand(right, Binding::Product);
    let is_letter = |atom: Option<&Atom>| matches!(atom, Some(Atom::Name(name, _)) if matches!(Symbol::new(name, &[]).stem, Stem::Letter(_)));
    let is_bare_word = matches!(left.last(), Some(Atom::Word(_)))
        || matches!(left.last(), Some(Atom::Name(..))) && !is_letter(left.last());
    let opens = is_letter(right.first()) || right.first() == Some(&sign("("));
    let times = if opens && !is_bare_word { TIMES } else { sign("·") };
    (formula![left, times, right], binding)
}

fn call(name: &str, arguments: &[Expr]) -> Term {
    let of = |function: Atom| applied(function, arguments);
    let inverse = |function: Atom| of(raised(vec![function], number(-1.0)));
    let log =
        |base| Atom::Scripts { base: vec![Atom::word("log")], below: number(base), above: vec![] };
    let first = |least| operand(&arguments[0], least);
    let formula = match name {
        "abs" => formula![ABSOLUTE, first(Binding::Or), ABSOLUTE],
        "sqrt" => vec![Atom::Root(first(Binding::Or))],
        "pow" => {
            let power = raised(first(Binding::Atom), expression(&arguments[1]));
            return (vec![power], Binding::Product);
        }
        "dot" => {
            let transposed = raised(first(Binding::Atom), vec![sign("⊤")]);
            return (
                formula![transposed, operand(&arguments[1], Binding::Atom)],
                Binding::Quotient,
            );
        }
        "sum" => return (formula![sign("∑"), first(Binding::Quotient)], Binding::Sum),
        "exp_m1" => return (formula![of(Atom::word("exp")), sign("−"), number(1.0)], Binding::Sum),
        "ln_1p" => {
            let sum = formula![number(1.0), sign("+"), first(Binding::Quotient)];
            formula![Atom::word("ln"), bracketed(sum)]
        }
        "ln_gamma" => formula![Atom::word("ln"), bracketed(of(sign("Γ")))],
        "log2" => of(log(2.0)),
        "log10" => of(log(10.0)),
        "inv_logit" => inverse(Atom::word("logit")),
        "inv_cloglog" => inverse(Atom::word("cloglog")),
        "inv_probit" => of(sign("Φ")),
        "probit" => inverse(sign("Φ")),
        _ => of(Atom::word(name)),
    };
    (formula, Binding::Atom)
}

fn applied(function: Atom, arguments: &[Expr]) -> Formula {
    match arguments {
        [] => vec![function],
        _ => formula![function, bracketed(commas(arguments.iter().map(expression)))],
    }
}

fn last_segment(path: &syn::Path) -> Atom {
    Atom::Word(path.segments.last().map_or(String::new(), |last| last.ident.to_string()))
}

fn choice(condition: Formula, then: Formula, otherwise: Formula) -> Formula {
    formula![then, Atom::text(" if "), condition, Atom::text(", else "), otherwise]
}

pub fn law(law: &Law) -> Formula {
    match &law.kind {
        LawKind::Named(path, arguments) => applied(last_segment(path), arguments),
        LawKind::Mixture(parts) => {
            let part =
                |(weight, law): &(Expr, Law)| formula![expression(weight), sign(":"), inner(law)];
            formula![Atom::word("Mixture"), bracketed(commas(parts.iter().map(part)))]
        }
        LawKind::If(condition, parts) => {
            choice(expression(condition), inner(&parts[0]), self::law(&parts[1]))
        }
        LawKind::Modified(own, modifier, arguments) => {
            formula![inner(own), modification(&modifier.text, arguments)]
        }
    }
}

fn inner(part: &Law) -> Formula {
    if matches!(part.kind, LawKind::If(..)) { bracketed(law(part)) } else { law(part) }
}

fn modification(modifier: &str, arguments: &[Expr]) -> Formula {
    let with = |words: &str, at: usize| formula![Atom::text(words), expression(&arguments[at])];
    let is_open = |at: usize| matches!(arguments[at].kind, ExprKind::Open);
    match modifier {
        "truncated" if is_open(1) => with(", truncated below at ", 0),
        "truncated" if is_open(0) => with(", truncated above at ", 1),
        "truncated" => formula![with(", truncated between ", 0), with(" and ", 1)],
        "zero_inflated" => with(", zero-inflated with probability ", 0),
        "hurdle" => with(", with a hurdle of probability ", 0),
        "left_censored" => with(", left-censored where ", 0),
        "right_censored" => with(", right-censored where ", 0),
        "interval_censored" => formula![with(", interval-censored up to ", 1), with(" where ", 0)],
        _ => vec![Atom::text(", in ascending order")],
    }
}
