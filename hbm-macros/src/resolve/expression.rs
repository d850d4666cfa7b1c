//! Operators and functions.

use super::line::Line;
use super::spelling::suggestion;
use super::{Resolver, all};
use crate::errors::count;
use crate::model::catalogue::{FOREIGN_FUNCTIONS, FUNCTIONS, VECTOR_FUNCTIONS};
use crate::model::{Function, Node, NodeId, same_path};
use crate::parse::ast::{Expr, ExprKind, Name};

const CONDITIONS: [&str; 9] = ["<", "<=", ">", ">=", "==", "!=", "&&", "||", "!"];

impl<'a> Resolver<'a> {
    pub(super) fn expression(&mut self, line: &Line<'a>, expr: &Expr) -> Option<NodeId> {
        match &expr.kind {
            ExprKind::Number(value) => Some(self.model.dag.literal(*value)),
            ExprKind::Constant(path) => Some(self.constant(path)),
            ExprKind::Access(access) => self.read(line, access),
            ExprKind::Call(name, arguments) => self.call(line, name, arguments),
            ExprKind::Function(path, _) => self.rust_call(line, path, expr),
            ExprKind::Operator(symbol, operands) => {
                let nodes = match (*symbol, &operands[..]) {
                    ("==" | "!=", [member, label @ Expr { kind: ExprKind::Label(_), .. }]) => {
                        self.beside_label(line, member, label)?
                    }
                    _ => self.expressions(line, operands)?,
                };
                if CONDITIONS.contains(symbol) {
                    self.require_data(&nodes, expr)?;
                }
                if *symbol == "/" && self.model.dag.value(nodes[1]) == Some(0.0) {
                    return self.errors.reject(expr.place, "this divides by zero");
                }
                Some(self.operator(symbol, &nodes))
            }
            ExprKind::If(parts) => {
                let nodes = self.expressions(line, parts)?;
                self.require_data(&nodes[..1], &parts[0])?;
                Some(self.model.dag.apply("If", &nodes))
            }
            ExprKind::Label(_) | ExprKind::All | ExprKind::Binder(..) => self
                .errors
                .reject(expr.place, "expected a number; a label is an index, or follows `==`"),
            ExprKind::Open => self
                .errors
                .reject(expr.place, "`_` can only be an open end, as in `.truncated(0, _)`"),
        }
    }

    pub(super) fn expressions(&mut self, line: &Line<'a>, exprs: &[Expr]) -> Option<Vec<NodeId>> {
        all(exprs.iter().map(|expr| self.expression(line, expr)))
    }

    pub(super) fn require_data(&mut self, nodes: &[NodeId], condition: &Expr) -> Option<()> {
        if nodes.iter().any(|&node| self.model.dag.has_slope(node)) {
            return self.errors.reject(
                condition.place,
                "a condition may read only data and discrete variables, as a branch on a \
                 continuous parameter would make the density jump; `min`, `max` and `abs` do take parameters",
            );
        }
        Some(())
    }

    fn constant(&mut self, path: &syn::Path) -> NodeId {
        let constants = &mut self.model.constants;
        let known = constants.iter().position(|known| same_path(known, path));
        let position = known.unwrap_or_else(|| {
            constants.push(path.clone());
            constants.len() - 1
        });
        self.model.dag.insert(Node::Constant(position))
    }

    fn operator(&mut self, symbol: &str, operands: &[NodeId]) -> NodeId {
        let (operation, operands) = match (symbol, operands) {
            ("-", [_]) => ("Neg", operands.to_vec()),
            ("!", _) => ("Not", operands.to_vec()),
            ("+", _) => ("Add", operands.to_vec()),
            ("-", _) => ("Sub", operands.to_vec()),
            ("*", _) => ("Mul", operands.to_vec()),
            ("/", _) => ("Div", operands.to_vec()),
            ("<", _) => ("Less", operands.to_vec()),
            ("<=", _) => ("LessOrEqual", operands.to_vec()),
            (">", &[a, b]) => ("Less", vec![b, a]),
            (">=", &[a, b]) => ("LessOrEqual", vec![b, a]),
            ("==", _) => ("Equal", operands.to_vec()),
            ("!=", _) => ("Not", vec![self.operator("==", operands)]),
            ("&&", &[a, b]) => ("And", vec![self.truth(a), self.truth(b)]),
            ("||", &[a, b]) => ("Or", vec![self.truth(a), self.truth(b)]),
            _ => unreachable!("the parser knows no operator {symbol}"),
        };
        self.model.dag.apply(operation, &operands)
    }

    /// 1 where `node` is not 0, as `And` and `Or` take only 0 and 1.
    fn truth(&mut self, node: NodeId) -> NodeId {
        let dag = &mut self.model.dag;
        if let Node::Apply("Less" | "LessOrEqual" | "Equal" | "Not" | "And" | "Or", _) = dag[node] {
            return node;
        }
        let opposite = dag.apply("Not", &[node]);
        dag.apply("Not", &[opposite])
    }

    fn call(&mut self, line: &Line<'a>, name: &Name, arguments: &[Expr]) -> Option<NodeId> {
        let scalar = FUNCTIONS.iter().find(|known| known.0 == name.text);
        let of_vectors = VECTOR_FUNCTIONS.iter().find(|known| known.0 == name.text);
        let Some(arity) = scalar.map(|known| known.2).or(of_vectors.map(|known| known.1)) else {
            let message = self.unknown_function(name);
            return self.errors.reject(name, message);
        };
        if arguments.len() != arity {
            let (takes, given) = (count(arity, "argument", "arguments"), arguments.len());
            return self.errors.reject(name, format!("`{name}` takes {takes}, but has {given}"));
        }
        match scalar {
            Some(&(_, operation, _)) => {
                let operands = self.expressions(line, arguments)?;
                Some(self.model.dag.apply(operation, &operands))
            }
            None if name.text == "softmax" => self.softmax(line, name, &arguments[0]),
            None => self.sum(line, name, arguments),
        }
    }

    fn rust_call(&mut self, line: &Line<'a>, path: &syn::Path, call: &Expr) -> Option<NodeId> {
        let operands = self.expressions(line, call.kind.children())?;
        if operands.is_empty() {
            return self
                .errors
                .reject(call.place, "a function needs an argument; for a number, use a `const`");
        }
        if let [first, last] = &path.segments.iter().collect::<Vec<_>>()[..]
            && first.ident == "f64"
        {
            let message = format!("the built-in functions need no path: write `{}(…)`", last.ident);
            return self.errors.reject(call.place, message);
        }
        let functions = &mut self.model.functions;
        let is_same = |known: &Function| {
            same_path(&known.path, path) && known.arguments.len() == operands.len()
        };
        let position = functions.iter().position(is_same).unwrap_or_else(|| {
            let arguments =
                call.kind.children().iter().map(|argument| argument.place.first).collect();
            functions.push(Function { path: path.clone(), brackets: call.place.last, arguments });
            functions.len() - 1
        });
        Some(self.model.dag.insert(Node::Call(position, operands)))
    }

    fn unknown_function(&self, name: &Name) -> String {
        if self.declared.definitions.contains_key(name.text.as_str()) {
            return format!("`{name}` is a variable, not a function; index it as `{name}[j]`");
        }
        let names =
            || FUNCTIONS.iter().map(|known| known.0).chain(VECTOR_FUNCTIONS.map(|known| known.0));
        let foreign = FOREIGN_FUNCTIONS.iter().find(|foreign| foreign.0 == name.text);
        match foreign.map(|foreign| foreign.1).or_else(|| suggestion(&name.text, names())) {
            Some(meant) => format!(
                "there is no function `{name}`; did you mean `{meant}`? For one of your own, write `self::{name}`"
            ),
            None => {
                let known = names().collect::<Vec<_>>().join(", ");
                format!(
                    "there is no function `{name}`; the functions are {known}. For one of your own, write `self::{name}`"
                )
            }
        }
    }
}
