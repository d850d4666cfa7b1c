//! Distributions of whole vectors, and of the matrices that correlate them.

use super::law::misnamed;
use super::line::{Line, correlation_of, is_lkj};
use super::{Meaning, Resolver};
use crate::model::catalogue::Builtin;
use crate::model::{
    Argument, Column, ColumnId, ColumnKind, Family, Field, Index, Joint, Law, Plate, PlateId,
    PlateKind, VariableId,
};
use crate::parse::ast::{self, Access, Expr, Name};

impl<'a> Resolver<'a> {
    /// The plate of the vector that `line` defines.
    pub(super) fn vector_plate(&mut self, line: &Line<'a>, law: &ast::Law) -> Option<PlateId> {
        let target = line.statement.target()?;
        if line.open.is_none()
            && target.open_position().is_some()
            && !self.is_obscured(&law.expressions())
        {
            let message = "nothing gives this vector's length, as no argument is a vector defined \
                           above; in place of `[..]`, name its plate, as in `[k in 0..2]`";
            self.errors.add(target.place, message);
        }
        line.open_plate()
    }

    pub(super) fn joint(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        row: &Builtin,
        written: &[Expr],
    ) -> Option<Law> {
        self.require_arity(law, written, row)?;
        let joint = match row.name {
            "Lkj" => self.lkj(line, line.statement.target()?)?,
            name => {
                let plate = self.vector_plate(line, law)?;
                self.joint_along(line, plate, name, written)?
            }
        };
        if joint.is_vector() {
            self.short_size(line.open_plate()?, row.name, law.place)?;
        }
        let count = match joint {
            Joint::Field(Field::Icar { .. }) => 1,
            _ => written.len() - usize::from(joint.correlation().is_some()),
        };
        let mut arguments = Vec::new();
        for (position, expr) in written[..count].iter().enumerate() {
            let argument = self.argument(line, expr);
            if joint != Joint::Lkj && !joint.varies(position) {
                let what = format!("the `{}` of `{}`", row.arguments[position].0, row.name);
                self.require_shared(line, argument, &what);
            }
            arguments.push(argument);
        }
        Some(Law { family: Family::Joint(joint), place: law.place, parts: Vec::new(), arguments })
    }

    fn joint_along(
        &mut self,
        line: &Line<'a>,
        plate: PlateId,
        name: &str,
        written: &[Expr],
    ) -> Option<Joint> {
        Some(match name {
            "MvNormal" => {
                Joint::MvNormal { correlation: self.correlation(line, plate, &written[2])? }
            }
            "MvStudentT" => {
                Joint::MvStudentT { correlation: self.correlation(line, plate, &written[3])? }
            }
            "Dirichlet" => Joint::Dirichlet,
            "Multinomial" => Joint::Multinomial,
            "SumToZero" => Joint::Field(Field::SumToZero),
            "RandomWalk" => Joint::Field(Field::RandomWalk),
            "Ar1" => Joint::Field(Field::Ar1),
            _ => Joint::Field(Field::Icar { edges: self.edges(plate, &written[1], &written[2])? }),
        })
    }

    /// `what` has one value for the whole vector that `line` defines.
    pub(super) fn require_shared(&mut self, line: &Line<'a>, argument: Argument, what: &str) {
        if let Some((plate, open @ Index::Loop(_))) = &line.open
            && self.model.dag.uses_index(argument.node, |index| index == open)
        {
            let along = self.model.describe(&[*plate]);
            let message = format!(
                "{what} is one number for the whole vector, so it cannot vary along {along}"
            );
            self.errors.add(argument.place, message);
        }
    }

    fn lkj(&mut self, line: &Line<'a>, target: &Access) -> Option<Joint> {
        let name = &target.name;
        if !line.loops.is_empty() || !target.subscripts.is_empty() {
            let message = format!(
                "a correlation matrix is defined whole and outside every loop: `{name} ~ Lkj(2);`"
            );
            return self.errors.reject(target.place, message);
        }
        let is_used = |line: &Line| {
            let Some((law, arguments)) = line.statement.law().and_then(ast::Law::as_named) else {
                return false;
            };
            // A misspelt `MvNormal` has its own error.
            let last =
                arguments.last().and_then(Expr::as_name).filter(|_| misnamed(&law).is_some());
            correlation_of(line.statement).or(last).is_some_and(|used| used.text == name.text)
        };
        if self.declared.complete && !self.declared.lines.iter().any(is_used) {
            let message = format!(
                "`{name}` takes its size from the `MvNormal` that it is the correlation of, but \
                 there is none"
            );
            return self.errors.reject(name, message);
        }
        Some(Joint::Lkj)
    }

    fn correlation(
        &mut self,
        line: &Line<'a>,
        plate: PlateId,
        argument: &Expr,
    ) -> Option<VariableId> {
        let definition = |name: &Name| self.declared.definitions.get(name.text.as_str());
        let matrix =
            argument.as_name().filter(|name| definition(name).is_some_and(|d| is_lkj(d.statement)));
        let Some(name) = matrix else {
            let message = "the correlation must be a variable such as `omega ~ Lkj(2);`";
            return self.declared.complete.then(|| self.errors.reject(argument.place, message))?;
        };
        let Meaning::Latent(variable) = self.meaning(line, name)? else {
            return self
                .errors
                .reject(name, "a correlation matrix is a parameter, and cannot be data");
        };
        let along = self.model.variables[variable].shape[0];
        if along != plate {
            let along = self.model.describe(&[along]);
            let message =
                format!("`{name}` already correlates a vector along another plate, {along}");
            return self.errors.reject(name, message);
        }
        Some(variable)
    }

    /// Two factors of `plate`, on a plate of edges that only they have.
    fn edges(&mut self, plate: PlateId, from: &Expr, to: &Expr) -> Option<[ColumnId; 2]> {
        let [from, to] = [from, to].map(|end| self.edge_name(end));
        let (from, to) = (from?, to?);
        let known = [from, to].map(|name| self.find_column(name));
        let edges = known.map(|column| self.model.edges_of(column?, plate));
        match (known, edges) {
            _ if from.text == to.text => {
                return self.errors.reject(to, "an edge's two ends are two different columns");
            }
            ([Some(from), Some(to)], [Some(a), Some(b)]) if a == b => return Some([from, to]),
            ([None, None], _) => {}
            _ => {
                let name = if known[0].is_some() { from } else { to };
                let message = format!(
                    "`{name}` has another use above; give this graph's edges their own columns"
                );
                return self.errors.reject(name, message);
            }
        }
        let hidden = Plate::new("edge".to_owned(), from.into(), PlateKind::Numbered { first: 1 });
        self.model.plates.push(Plate { hidden: true, ..hidden });
        let shape = vec![self.model.plates.len() - 1];
        Some([from, to].map(|name| {
            let (name, kind) = (name.clone(), ColumnKind::Factor(plate));
            let column =
                Column { name, docs: Vec::new(), shape: shape.clone(), kind, optional: false };
            self.model.columns.push(column);
            self.model.columns.len() - 1
        }))
    }

    fn edge_name<'e>(&mut self, end: &'e Expr) -> Option<&'e Name> {
        let is_free =
            |name: &&Name| !self.declared.defines(name) && self.find_plate(name).is_none();
        end.as_name().filter(is_free).or_else(|| {
            let message =
                "an edge's end is the bare name of a column of its own, as in `Icar(sd, from, to)`";
            self.errors.reject(end.place, message)
        })
    }
}
