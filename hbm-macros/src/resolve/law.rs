//! The right side of `~`.

use super::Resolver;
use super::line::{Line, is_vector};
use super::spelling::is_near_miss;
use crate::errors::count;
use crate::model::catalogue::{self, Builtin, DISTRIBUTIONS, FOREIGN_DISTRIBUTIONS, IDIOMS};
use crate::model::{Argument, Family, Law};
use crate::parse::ast::{self, Access, Expr, LawKind};

impl<'a> Resolver<'a> {
    /// The whole distribution of `target`.
    pub(super) fn distribution(
        &mut self,
        line: &Line<'a>,
        target: &Access,
        law: &ast::Law,
    ) -> Option<Law> {
        if !is_vector(target) || super::line::joint_name(law).is_some() {
            return self.law(line, law);
        }
        match law.as_named().and_then(|(name, _)| misnamed(&name)) {
            Some(message) => self.errors.reject(law.place, message),
            None => self.errors.reject(
                target.place,
                "`[..]` is for a joint distribution, such as `MvNormal`; for independent elements, \
                 name their plate in its place, as in `[k in 0..2]`",
            ),
        }
    }

    pub(super) fn law(&mut self, line: &Line<'a>, law: &ast::Law) -> Option<Law> {
        match &law.kind {
            LawKind::Named(path, arguments) => self.named(line, law, path, arguments),
            LawKind::Mixture(components) => self.mixture(line, law, components),
            LawKind::If(condition, branches) => self.conditional(line, law, condition, branches),
            LawKind::Modified(inner, name, arguments) => {
                self.modified(line, law, (inner, name, arguments))
            }
        }
    }

    fn named(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        path: &syn::Path,
        written: &[Expr],
    ) -> Option<Law> {
        let name = path.get_ident().map(ToString::to_string).unwrap_or_default();
        let family = match catalogue::all().find(|row| row.name == name) {
            Some(row) if catalogue::joint(&name).is_some() => {
                return self.joint(line, law, row, written);
            }
            Some(row) if !DISTRIBUTIONS.iter().any(|scalar| scalar.name == name) => {
                return self.of_vector(line, law, row, written);
            }
            Some(row) => self.require_arity(law, written, row).map(|()| Family::Builtin(row)),
            None if name == "Mixture" => return self.too_few_components(law.place),
            None => match misnamed(&name) {
                // Its arguments may be vectors, which would look like more mistakes.
                Some(message) => return self.errors.reject(law.place, message),
                None => Some(Family::Own(path.clone())),
            },
        };
        let arguments = written.iter().map(|argument| self.argument(line, argument)).collect();
        Some(Law { family: family?, place: law.place, parts: Vec::new(), arguments })
    }

    /// `Categorical` or `OrderedLogistic`, whose last argument is written out along its plate.
    fn of_vector(
        &mut self,
        line: &Line<'a>,
        law: &ast::Law,
        row: &Builtin,
        written: &[Expr],
    ) -> Option<Law> {
        self.require_arity(law, written, row)?;
        let (vector, scalars) = written.split_last()?;
        let mut arguments: Vec<_> = scalars.iter().map(|expr| self.argument(line, expr)).collect();
        let plate = self.plate_along(&[vector], row.name, vector.place)?;
        let nodes = self.elements(line, (plate, row.name, vector.place), |resolver, line, _| {
            resolver.expression(&line, vector)
        })?;
        arguments.extend(nodes.into_iter().map(|node| Argument { node, place: vector.place }));
        let family = match row.name {
            "Categorical" => {
                Family::Categorical { plate, first: self.model.plates[plate].first(), logit: false }
            }
            _ => Family::OrderedLogistic,
        };
        Some(Law { family, place: law.place, parts: Vec::new(), arguments })
    }

    pub(super) fn require_arity(
        &mut self,
        law: &ast::Law,
        written: &[Expr],
        row: &Builtin,
    ) -> Option<()> {
        let (takes, given) = (count(row.arguments.len(), "argument", "arguments"), written.len());
        if given != row.arguments.len() {
            let message = format!("`{}` takes {takes}, but has {given} here", row.signature());
            return self.errors.reject(law.place, message);
        }
        Some(())
    }
}

/// Why a bare name that is no built-in distribution cannot be the user's own either.
pub(super) fn misnamed(name: &str) -> Option<String> {
    if catalogue::all().any(|row| row.name == name) {
        return None;
    }
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let is_meant = |foreign: &&(&str, &str)| plain(foreign.0) == plain(name);
    let meant = if let Some(idiom) = IDIOMS.iter().find(|idiom| idiom.0 == name) {
        idiom.1.to_owned()
    } else {
        let foreign = FOREIGN_DISTRIBUTIONS
            .iter()
            .filter(|_| name.starts_with(char::is_lowercase))
            .find(is_meant);
        let is_near = |row: &&Builtin| match foreign {
            Some(foreign) => row.name == foreign.1,
            None => is_near_miss(name, row.name),
        };
        catalogue::all()
            .filter(is_near)
            .min_by_key(|row| strsim::osa_distance(name, row.name))?
            .signature()
    };
    // BUGS writes these with a precision, which would be a silent mistake here.
    let warning = match name {
        "dnorm" | "dlnorm" | "dt" | "dmnorm" => " It takes a scale, not BUGS's precision.",
        _ => "",
    };
    Some(format!(
        "there is no distribution `{name}`; did you mean `{meant}`?{warning} If it is a type of \
         your own, write `self::{name}`"
    ))
}
