//! Expressions that are read as whole vectors: sums, `softmax`, and the weights of categories.

use super::Resolver;
use super::line::{Line, is_lkj};
use crate::errors::Place;
use crate::model::{Index, MAX_AXIS, Node, NodeId, PlateId, PlateKind};
use crate::parse::ast::{Expr, Name};

/// How many times expressions may be written out, as sums inside sums multiply.
const MAX_ELEMENTS: usize = 50_000;

impl<'a> Resolver<'a> {
    /// The plate that `exprs` run along. `what` is the function or distribution that reads them.
    pub(super) fn plate_along(
        &mut self,
        exprs: &[&Expr],
        what: &str,
        place: Place,
    ) -> Option<PlateId> {
        let plate = self.inferred.open_plate(self.declared, exprs);
        if plate.is_none() && !self.is_obscured(exprs) {
            let message = format!(
                "nothing shows which plate `{what}` runs along; give it a variable without its \
                 last index, as in `theta` or `b[j]`, or mark the open index: `x[i][..]`"
            );
            self.errors.add(place, message);
        }
        plate
    }

    /// Whether another mistake may have hidden the plates of what `exprs` read.
    pub(super) fn is_obscured(&self, exprs: &[&Expr]) -> bool {
        let accesses = exprs.iter().flat_map(|expr| expr.accesses());
        let mut definitions =
            accesses.filter_map(|a| self.declared.definitions.get(a.name.text.as_str()));
        let is_hidden = definitions.any(|found| found.shape.is_none() && !is_lkj(found.statement));
        !self.errors.is_empty() && (is_hidden || !self.declared.complete)
    }

    pub(super) fn short_size(&mut self, plate: PlateId, what: &str, place: Place) -> Option<usize> {
        self.model.plates[plate].short_size().or_else(|| {
            let message = format!(
                "`{what}` needs a fixed plate of at most {MAX_AXIS} members, and {} is not one; \
                 write a range such as `0..3`, or list the labels: `plate kind = [\"a\", \"b\"];`",
                self.model.describe(&[plate])
            );
            self.errors.reject(place, message)
        })
    }

    /// What `element` gives at each member of a fixed plate. It stops at the first mistake.
    pub(super) fn elements<T>(
        &mut self,
        line: &Line<'a>,
        (plate, what, place): (PlateId, &str, Place),
        mut element: impl FnMut(&mut Self, Line<'a>, usize) -> Option<T>,
    ) -> Option<Vec<T>> {
        let size = self.short_size(plate, what, place)?;
        self.written_out += size;
        if self.written_out > MAX_ELEMENTS {
            return self
                .errors
                .reject(place, format!("`{what}` expands to too large an expression"));
        }
        self.model.spread.insert(plate);
        (0..size).map(|at| element(self, line.opening(Some((plate, Index::At(at)))), at)).collect()
    }

    /// The sum along a plate of the product of `factors`.
    pub(super) fn sum(&mut self, line: &Line<'a>, name: &Name, factors: &[Expr]) -> Option<NodeId> {
        let plate =
            self.plate_along(&factors.iter().collect::<Vec<_>>(), &name.text, name.into())?;
        let term = |resolver: &mut Self, line: Line<'a>, _| {
            let factors = resolver.expressions(&line, factors)?;
            Some(resolver.model.dag.fold("Mul", &factors))
        };
        if self.model.plates[plate].short_size().is_some() {
            let terms = self.elements(line, (plate, &name.text, name.into()), term)?;
            return Some(self.model.dag.fold("Add", &terms));
        }
        let along = self.model.describe(&[plate]);
        if matches!(self.model.plates[plate].kind, PlateKind::Ragged { .. }) {
            let message = format!(
                "`{name}` cannot run along {along}, whose size differs from group to group"
            );
            return self.errors.reject(name, message);
        }
        let term = term(self, line.opening(Some((plate, Index::Summed(plate)))), 0)?;
        let dag = &mut self.model.dag;
        if dag.walk([term]).iter().any(|&node| matches!(dag[node], Node::Sum(..))) {
            let message = format!(
                "this `{name}` along {along} has another such sum inside it, which only sums on \
                 fixed plates may have; take the inner one out, as in `sum(w * x) / sum(w)`"
            );
            return self.errors.reject(name, message);
        }
        if dag.uses_index(term, |index| matches!(index, Index::Summed(_))) {
            return Some(dag.insert(Node::Sum(plate, vec![term])));
        }
        let size = dag.insert(Node::Size(plate, Vec::new()));
        Some(dag.apply("Mul", &[size, term]))
    }

    /// The element of `softmax(argument)` at the open index.
    pub(super) fn softmax(
        &mut self,
        line: &Line<'a>,
        name: &Name,
        argument: &Expr,
    ) -> Option<NodeId> {
        let Some((plate, open)) = line.open.clone() else {
            let message = "`softmax` gives a vector, so it goes where one is read: \
                           `Categorical(softmax(eta))`, or `let p[k in kind] = softmax(eta);`";
            return (!self.is_obscured(&[argument])).then(|| self.errors.reject(name, message))?;
        };
        let own = self.expression(line, argument)?;
        let all =
            self.elements(line, (plate, "softmax", name.into()), |resolver, mut line, at| {
                if let Index::Loop(depth) = open {
                    line.pinned = Some((depth, at));
                }
                resolver.expression(&line, argument)
            })?;
        let dag = &mut self.model.dag;
        let total = dag.fold("LogSumExp", &all);
        let share = dag.apply("Sub", &[own, total]);
        Some(dag.apply("Exp", &[share]))
    }
}
