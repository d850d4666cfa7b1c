//! The second pass: finds what a model leaves unsaid about its data.

use std::collections::{HashMap, HashSet};

use super::declare::Declarations;
use super::line::{Line, is_sum, open_plate};
use crate::model::{Plate, PlateId};
use crate::parse::ast::{Access, Expr, ExprKind, Law, LawKind, StatementKind};

#[derive(Default)]
pub struct Inferred<'a> {
    pub observed: HashSet<&'a str>,
    /// The plates of each undefined name that is indexed, as far as its uses show them.
    pub shapes: HashMap<&'a str, Vec<Option<PlateId>>>,
    /// The plate that each factor names members of.
    pub factors: HashMap<&'a str, PlateId>,
}

struct Learner<'a, 'l> {
    declared: &'l Declarations<'a>,
    plates: &'l [Plate],
    line: &'l Line<'a>,
    inferred: &'l mut Inferred<'a>,
    /// Whether a use that may be a bare vector is taken as it is written.
    is_last_word: bool,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
enum Context {
    Scalar,
    /// Inside a vector along this plate, if that is known yet.
    Within(Option<PlateId>),
    /// It is such a vector.
    Vector(Option<PlateId>),
}

pub fn infer<'a>(declared: &Declarations<'a>, plates: &[Plate]) -> Inferred<'a> {
    let mut inferred = Inferred { observed: observed(declared), ..Inferred::default() };
    for is_last_word in [false, true] {
        // In `u[g[i]] + a[g[i]]`, the later `a` shows g's plate, and g then shows u's.
        let mut learning = true;
        while learning {
            let before = inferred.facts();
            for line in &declared.lines {
                Learner { declared, plates, line, inferred: &mut inferred, is_last_word }.line();
            }
            learning = inferred.facts() > before;
        }
    }
    inferred
}

/// The random variables in the `data` line, or else those that reach no other `~`; and those that
/// may be missing.
fn observed<'a>(declared: &Declarations<'a>) -> HashSet<&'a str> {
    let listed = declared.data.iter().flatten().chain(&declared.missing);
    let mut observed: HashSet<_> = listed.map(|name| name.text.as_str()).collect();
    if declared.data.is_some() {
        return observed;
    }
    let mut reached = HashSet::new();
    for Line { statement, .. } in declared.lines.iter().rev() {
        let Some(target) = statement.target() else { continue };
        let (name, random) = (target.name.text.as_str(), statement.law().is_some());
        if random && !reached.contains(name) {
            observed.insert(name);
        }
        if random || reached.contains(name) {
            reached.extend(statement.reads().iter().map(|access| access.name.text.as_str()));
        }
    }
    observed
}

impl Inferred<'_> {
    fn facts(&self) -> usize {
        self.factors.len() + self.shapes.len() + self.shapes.values().flatten().flatten().count()
    }

    /// The plate that `exprs` run along, as vectors.
    pub fn open_plate(&self, declared: &Declarations, exprs: &[&Expr]) -> Option<PlateId> {
        open_plate(exprs, &|name| declared.shape_of(name).or(self.shapes.get(name).cloned()))
    }
}

impl Context {
    fn plate(self) -> Option<PlateId> {
        match self {
            Self::Scalar => None,
            Self::Within(plate) | Self::Vector(plate) => plate,
        }
    }

    fn inside(self) -> Self {
        if let Self::Vector(plate) = self { Self::Within(plate) } else { self }
    }
}

impl<'a> Learner<'a, '_> {
    fn line(&mut self) {
        let context = self.line.open_plate().map_or(Context::Scalar, |p| Context::Within(Some(p)));
        match &self.line.statement.kind {
            StatementKind::Random(_, law) => self.law(law, context),
            StatementKind::Let(_, value) | StatementKind::Factor(_, value) => {
                self.expression(value, context);
            }
            _ => {}
        }
    }

    fn plate_of(&self, exprs: &[&Expr]) -> Option<PlateId> {
        self.inferred.open_plate(self.declared, exprs)
    }

    fn law(&mut self, law: &'a Law, context: Context) {
        match &law.kind {
            LawKind::Named(path, arguments) => {
                let Some((last, others)) = arguments.split_last() else { return };
                others.iter().for_each(|argument| self.expression(argument, context));
                let context = if path.is_ident("Categorical") || path.is_ident("OrderedLogistic") {
                    Context::Vector(self.plate_of(&[last]))
                } else if path.is_ident("Multinomial") {
                    Context::Vector(context.plate())
                } else {
                    context
                };
                self.expression(last, context);
            }
            LawKind::Mixture(parts) => {
                let context = match &parts[..] {
                    [_] => Context::Within(self.plate_of(&law.expressions())),
                    _ => context,
                };
                for (weight, part) in parts {
                    self.expression(weight, context);
                    self.law(part, context);
                }
            }
            LawKind::If(condition, parts) => {
                self.expression(condition, context);
                parts.iter().for_each(|part| self.law(part, context));
            }
            LawKind::Modified(inner, _, arguments) => {
                self.law(inner, context);
                arguments.iter().for_each(|argument| self.expression(argument, context));
            }
        }
    }

    fn expression(&mut self, expr: &'a Expr, context: Context) {
        let children = expr.kind.children();
        let inner = match &expr.kind {
            ExprKind::Call(..) if is_sum(expr) => {
                Context::Vector(self.plate_of(&children.iter().collect::<Vec<_>>()))
            }
            ExprKind::Call(name, _) if name.text == "softmax" => Context::Vector(context.plate()),
            ExprKind::Access(access) => {
                self.access(access, context, expr);
                context.inside()
            }
            _ => context.inside(),
        };
        children.iter().for_each(|child| self.expression(child, inner));
    }

    /// The first use that shows a plate decides it. Uses that disagree are reported later.
    fn access(&mut self, access: &'a Access, context: Context, expr: &Expr) {
        let is_open = expr.accesses().iter().any(|access| access.open_position().is_some());
        let is_bare = !is_open && matches!(context, Context::Vector(_));
        let may_be_bare = !is_open && matches!(context, Context::Within(_));
        let (name, written) = (access.name.text.as_str(), access.subscripts.len());
        let is_data = !self.declared.defines(&access.name);
        if is_data && written + usize::from(is_bare) > 0 && (self.is_last_word || !may_be_bare) {
            self.inferred.shapes.entry(name).or_insert(vec![None; written + usize::from(is_bare)]);
        }
        if is_bare {
            self.plate_at(name, written, context.plate());
        }
        for (position, subscript) in access.subscripts.iter().enumerate() {
            let factor = subscript.as_access().filter(|factor| !factor.subscripts.is_empty());
            let factor = factor.map(|factor| factor.name.text.as_str());
            let offered = match (&subscript.kind, factor) {
                (_, Some(factor)) => {
                    let namesake = self.plates.iter().position(|plate| plate.name == factor);
                    namesake.or(self.inferred.factors.get(factor).copied())
                }
                (ExprKind::Access(index), _) => {
                    self.line.find_loop(&index.name).map(|found| found.1)
                }
                (ExprKind::All, _) => context.plate(),
                _ => None,
            };
            let expected = self.plate_at(name, position, offered);
            if let (Some(factor), Some(plate)) = (factor, offered.or(expected)) {
                self.inferred.factors.entry(factor).or_insert(plate);
            }
        }
    }

    /// A name's plate at `position`, which is `offered` if it is data and had none.
    fn plate_at(
        &mut self,
        name: &str,
        position: usize,
        offered: Option<PlateId>,
    ) -> Option<PlateId> {
        if let Some(known) = self.declared.definitions.get(name) {
            return known.shape.as_ref()?.get(position).copied();
        }
        let plate = self.inferred.shapes.get_mut(name)?.get_mut(position)?;
        *plate = plate.or(offered);
        *plate
    }
}
