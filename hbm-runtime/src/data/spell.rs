//! An expression as it could be written in a model, for messages.

use crate::graph::{Binary, Graph, Index, Node, NodeId, Source, Unary};

/// Operands nested deeper than this are elided.
const DEPTH: usize = 5;

/// The expression at `node`, with the loops' indices left out.
pub(crate) fn spell(graph: &Graph, node: NodeId) -> String {
    spell_within(graph, node, 0, DEPTH)
}

/// `binding` is the precedence below which the expression needs parentheses.
fn spell_within(graph: &Graph, node: NodeId, binding: u8, depth: usize) -> String {
    if depth == 0 && graph.nodes[node].operands().next().is_some() {
        return "…".to_owned();
    }
    let operand = |node, binding| spell_within(graph, node, binding, depth - 1);
    match graph.nodes[node] {
        Node::Constant(value) => value.to_string(),
        Node::Column(column, indices) => indexed(graph, graph.columns[column].name, indices),
        Node::Latent(variable, indices) => indexed(graph, graph.variables[variable].name, indices),
        Node::Size(plate, _) => graph.plates[plate].name.to_owned(),
        Node::Number(plate, _) => format!("<index of {}>", graph.plates[plate].name),
        Node::Unary(Unary::Neg, a) => format!("-{}", operand(a, u8::MAX)),
        Node::Unary(Unary::Not, a) => format!("!{}", operand(a, u8::MAX)),
        Node::Unary(op, a) => format!("{}({})", function_name(op), operand(a, 0)),
        Node::Binary(op, a, b) => match infix(op) {
            Some((symbol, own)) => {
                let text = format!("{} {symbol} {}", operand(a, own), operand(b, own + 1));
                if own < binding { format!("({text})") } else { text }
            }
            None => format!("{}({}, {})", function_name(op), operand(a, 0), operand(b, 0)),
        },
        Node::Call(function, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(|&a| operand(a, 0)).collect();
            format!("{}({})", function.name, arguments.join(", "))
        }
        // This is how a covariate is read where it may be imputed.
        Node::If(condition, _, given) if is_missing(graph, condition) => operand(given, binding),
        Node::Sum(_, term) => format!("sum({})", operand(term, 0)),
        Node::If(condition, a, b) => {
            format!(
                "if {} {{ {} }} else {{ {} }}",
                operand(condition, 0),
                operand(a, 0),
                operand(b, 0)
            )
        }
    }
}

fn is_missing(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.nodes[node], Node::Column(at, _) if matches!(graph.columns[at].source, Source::Missing(_)))
}

fn indexed(graph: &Graph, name: &str, indices: &[Index]) -> String {
    let is_computed =
        |column: usize| matches!(graph.columns[column].source, Source::Member(_) | Source::Rank);
    indices.iter().fold(name.to_owned(), |text, index| match *index {
        Index::Factor(column, _) if is_computed(column) => text,
        Index::Factor(column, inner) => {
            format!("{text}[{}]", indexed(graph, graph.columns[column].name, inner))
        }
        Index::Loop(_) | Index::At(_) | Index::Summed => text,
    })
}

fn infix(op: Binary) -> Option<(&'static str, u8)> {
    Some(match op {
        Binary::Or => ("||", 1),
        Binary::And => ("&&", 2),
        Binary::Less => ("<", 3),
        Binary::LessOrEqual => ("<=", 3),
        Binary::Equal => ("==", 3),
        Binary::Add => ("+", 4),
        Binary::Sub => ("-", 4),
        Binary::Mul => ("*", 5),
        Binary::Div => ("/", 5),
        _ => return None,
    })
}

/// An operation's variant, in snake case.
fn function_name(op: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{op:?}").replace("1p", "_1p").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
