//! `.truncated(0, _)` and its kin, and the other distributions that are made of distributions.

use super::line::Line;
use super::spelling::suggestion;
use super::{Resolver, all};
use crate::errors::{Place, count};
use crate::model::catalogue::MODIFIERS;
use crate::model::{Argument, Censoring, Family, Joint, Law};
use crate::parse::ast::{self, Expr, ExprKind, Name};

impl<'a> Resolver<'a> {
    pub(super) fn modified(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        (inner, name, written): (&ast::Law, &Name, &[Expr]),
    ) -> Option<Law> {
        let inner = self.part(line, inner);
        self.require_modifier(name, written)?;
        let is_given = |end: &&Expr| !matches!(end.kind, ExprKind::Open);
        let (family, arguments) = match name.text.as_str() {
            "truncated" => {
                let (lower, upper) = (is_given(&&written[0]), is_given(&&written[1]));
                let ends = written.iter().filter(is_given).map(|end| self.argument(line, end));
                let ends: Vec<_> = ends.collect();
                if ends.is_empty() {
                    return self
                        .errors
                        .reject(name, "both ends are open, so this truncates nothing");
                }
                (Family::Truncated { lower, upper }, ends)
            }
            "zero_inflated" => (Family::ZeroInflated, vec![self.argument(line, &written[0])]),
            "hurdle" => (Family::Hurdle, vec![self.argument(line, &written[0])]),
            "ordered" => return self.ordered(line, law, inner?),
            "left_censored" => self.censored(line, Censoring::Left, written),
            "right_censored" => self.censored(line, Censoring::Right, written),
            _ => self.censored(line, Censoring::Interval, written),
        };
        Some(Law { family, place: law.place, parts: vec![inner?], arguments })
    }

    fn require_modifier(&mut self, name: &Name, written: &[Expr]) -> Option<()> {
        let signature =
            |(name, arguments): &(&str, &[&str])| format!("`.{name}({})`", arguments.join(", "));
        let find = |name: &str| MODIFIERS.iter().find(|known| known.0 == name);
        let message = match find(&name.text) {
            Some(known) if known.1.len() == written.len() => return Some(()),
            Some(known) => format!(
                "{} takes {}, but has {} here{}",
                signature(known),
                count(known.1.len(), "argument", "arguments"),
                written.len(),
                if known.0 == "truncated" { "; `_` leaves an end open" } else { "" }
            ),
            None => {
                let names = MODIFIERS.iter().map(|known| known.0);
                let meant =
                    suggestion(&name.text, names).filter(|_| !name.text.starts_with("cens"));
                let help = match meant.and_then(find) {
                    Some(meant) => format!("did you mean {}?", signature(meant)),
                    None => {
                        let known: Vec<_> = MODIFIERS.iter().map(signature).collect();
                        format!("there are {}", known.join(", "))
                    }
                };
                format!("a distribution has no modifier `{name}`; {help}")
            }
        };
        self.errors.reject(name, message)
    }

    /// The condition, and any upper end, may read the observation itself.
    fn censored(
        &mut self,
        line: &Line<'a>,
        kind: Censoring,
        written: &[Expr],
    ) -> (Family, Vec<Argument>) {
        self.reads_own_value = true;
        let mut arguments: Vec<_> = written.iter().map(|expr| self.argument(line, expr)).collect();
        self.reads_own_value = false;
        arguments.reverse();
        (Family::Censored(kind), arguments)
    }

    fn ordered(&mut self, line: &Line<'a>, law: &ast::Law, inner: Law) -> Option<Law> {
        if !line.statement.law().is_some_and(|whole| std::ptr::eq(whole, law)) {
            return self
                .errors
                .reject(law.place, "`.ordered()` comes last, after the whole distribution");
        }
        let plate = self.vector_plate(line, law)?;
        self.short_size(plate, "ordered", law.place)?;
        for &argument in inner.tree().iter().flat_map(|law| &law.arguments) {
            self.require_shared(line, argument, "each argument of an ordered distribution");
        }
        Some(Law::new(Family::Joint(Joint::Ordered), law.place, vec![inner], &[]))
    }

    pub(super) fn mixture(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        written: &[(Expr, ast::Law)],
    ) -> Option<Law> {
        let component =
            |resolver: &mut Self, line: &Line<'a>, (weight, part): &(Expr, ast::Law)| {
                let mistakes = resolver.errors.len();
                let component = (resolver.argument(line, weight), resolver.part(line, part)?);
                (resolver.errors.len() == mistakes).then_some(component)
            };
        let plate = self.inferred.open_plate(self.declared, &law.expressions());
        let components = match (written, plate) {
            ([only], Some(plate)) => {
                self.elements(line, (plate, "Mixture", law.place), |resolver, line, _| {
                    component(resolver, &line, only)
                })?
            }
            ([_], None) if self.is_obscured(&law.expressions()) => return None,
            _ => all(written.iter().map(|each| component(self, line, each)))?,
        };
        if components.len() < 2 {
            return self.too_few_components(law.place);
        }
        let (arguments, parts) = components.into_iter().unzip();
        Some(Law { family: Family::Mixture, place: law.place, parts, arguments })
    }

    pub(super) fn too_few_components(&mut self, place: Place) -> Option<Law> {
        self.errors.reject(
            place,
            "a `Mixture` has two or more components, as in `Mixture(w => Normal(a, 1), 1 - w => \
             Normal(b, 1))`, or one along a plate: `Mixture(w[..] => Normal(mu[..], 1))`",
        )
    }

    pub(super) fn conditional(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        condition: &Expr,
        branches: &[ast::Law; 2],
    ) -> Option<Law> {
        let argument = self.argument(line, condition);
        let parts = all(branches.iter().map(|branch| self.part(line, branch)));
        self.require_data(&[argument.node], condition)?;
        Some(Law { family: Family::If, place: law.place, parts: parts?, arguments: vec![argument] })
    }

    /// A distribution inside another, which must be univariate.
    fn part(&mut self, line: &Line<'a>, law: &ast::Law) -> Option<Law> {
        match law.as_named() {
            Some((name, _)) if crate::model::catalogue::joint(&name).is_some() => {
                let message = format!(
                    "`{name}` is a joint distribution, so it takes no modifier, and cannot be part \
                     of a `Mixture` or an `if`"
                );
                self.errors.reject(law.place, message)
            }
            _ => self.law(line, law),
        }
    }
}
