//! The right side of `~`.

use super::declare::{Line, is_lkj, is_vector};
use super::spelling::is_near_miss;
use super::{Meaning, Resolver};
use crate::errors::count;
use crate::model::catalogue::{DISTRIBUTIONS, FOREIGN_DISTRIBUTIONS, MULTIVARIATE, RESERVED};
use crate::model::{Argument, Family, Law, VariableId};
use crate::parse::ast::{self, Access, Expr, StatementKind};

/// The runtime's limit on a distribution's arguments.
const MAX_ARITY: usize = 8;

impl<'a> Resolver<'a> {
    pub(super) fn law(
        &mut self,
        line: &Line<'a>,
        target: &Access,
        law: &ast::Law,
    ) -> Option<(Law, Vec<Argument>)> {
        let name = law.path.get_ident().map(ToString::to_string);
        let (family, arguments) = match name.as_deref() {
            Some("MvNormal") => self.mv_normal(line, law)?,
            Some("Lkj") => (self.lkj(line, target, law), &law.arguments[..]),
            name if is_vector(target) => {
                self.univariate(name, law)?;
                let message = "only `MvNormal` defines a whole vector; for independent elements, \
                               write a loop such as `for k in 0..2 { … }`";
                return self.errors.reject(target.place, message);
            }
            name => (self.univariate(name, law), &law.arguments[..]),
        };
        let arguments = arguments.iter().map(|argument| self.argument(line, argument)).collect();
        Some((Law { family: family?, place: law.place }, arguments))
    }

    fn univariate(&mut self, name: Option<&str>, law: &ast::Law) -> Option<Family> {
        if let Some(builtin) = DISTRIBUTIONS.iter().find(|builtin| Some(builtin.name) == name) {
            self.require_arity(law, builtin.arguments.len(), &builtin.signature())?;
            return Some(Family::Builtin(builtin));
        }
        if let Some(message) = name.and_then(misnamed) {
            return self.errors.reject(law.place, message);
        }
        if law.arguments.len() > MAX_ARITY {
            let message = format!("a distribution takes at most {MAX_ARITY} arguments");
            return self.errors.reject(law.place, message);
        }
        Some(Family::Own(law.path.clone()))
    }

    fn require_arity(&mut self, law: &ast::Law, arity: usize, signature: &str) -> Option<()> {
        let (takes, given) = (count(arity, "argument", "arguments"), law.arguments.len());
        if given != arity {
            let message = format!("`{signature}` takes {takes}, but has {given} here");
            return self.errors.reject(law.place, message);
        }
        Some(())
    }

    fn lkj(&mut self, line: &Line<'a>, target: &Access, law: &ast::Law) -> Option<Family> {
        self.require_arity(law, 1, "Lkj(shape)")?;
        let name = &target.name;
        if !line.loops.is_empty() || !target.subscripts.is_empty() {
            let message = format!(
                "a correlation matrix is defined whole and outside every loop: `{name} ~ Lkj(2);`"
            );
            return self.errors.reject(target.place, message);
        }
        let is_correlated = |line: &Line| match &line.statement.kind {
            StatementKind::Random(_, law) if law.path.is_ident("MvNormal") => {
                let last = law.arguments.last().and_then(Expr::as_name);
                last.is_some_and(|last| last.text == name.text)
            }
            _ => false,
        };
        if self.declared.complete && !self.declared.lines.iter().any(is_correlated) {
            let message = format!(
                "`{name}` takes its size from the `MvNormal` that it is the correlation of, but \
                 there is none"
            );
            return self.errors.reject(name, message);
        }
        Some(Family::Lkj)
    }

    /// The family, and the arguments that are expressions.
    fn mv_normal<'l>(
        &mut self,
        line: &Line<'a>,
        law: &'l ast::Law,
    ) -> Option<(Option<Family>, &'l [Expr])> {
        self.require_arity(law, 3, "MvNormal(mean, sd, correlation)")?;
        if line.vector.is_none() && self.errors.is_empty() {
            self.errors.add(
                law.place,
                "nothing gives this vector's length; its mean or sd must read a variable that is \
                 defined above along a fixed plate, such as `for k in 0..2 { tau[k] ~ … }`",
            );
        }
        line.vector?;
        let correlation = self.correlation(line, &law.arguments[2]);
        Some((correlation.map(|correlation| Family::MvNormal { correlation }), &law.arguments[..2]))
    }

    fn correlation(&mut self, line: &Line<'a>, argument: &Expr) -> Option<VariableId> {
        let definition = |name: &ast::Name| self.declared.definitions.get(name.text.as_str());
        let matrix =
            argument.as_name().filter(|name| definition(name).is_some_and(|d| is_lkj(d.statement)));
        let Some(name) = matrix else {
            let message = "the correlation must be a variable such as `omega ~ Lkj(2);`";
            return self.declared.complete.then(|| self.errors.reject(argument.place, message))?;
        };
        let Meaning::Latent(variable) = self.meaning(line, name)? else {
            return self.errors.reject(name, "an observed correlation matrix is not supported yet");
        };
        let along = self.model.variables[variable].shape[0];
        if Some(along) != line.vector {
            let along = self.model.describe(&[along]);
            let message =
                format!("`{name}` already correlates a vector along another plate, {along}");
            return self.errors.reject(name, message);
        }
        Some(variable)
    }
}

/// Why a bare name that is no built-in distribution cannot be the user's own either.
fn misnamed(name: &str) -> Option<String> {
    if RESERVED.contains(&name) {
        return Some(format!(
            "`{name}` is not supported yet, and its name is reserved; for a type of your own, \
             write `self::{name}`"
        ));
    }
    let built = DISTRIBUTIONS.iter().map(|builtin| builtin.name).chain(MULTIVARIATE);
    let known = built.chain(RESERVED.iter().copied()).filter(|known| is_near_miss(name, known));
    let foreign = FOREIGN_DISTRIBUTIONS.iter().find(|foreign| foreign.0 == name);
    let nearest = known.min_by_key(|known| strsim::osa_distance(name, known));
    let meant = foreign.map(|foreign| foreign.1).or(nearest)?;
    let builtin = DISTRIBUTIONS.iter().find(|builtin| builtin.name == meant);
    let meant = builtin.map_or(meant.to_owned(), |builtin| builtin.signature());
    Some(format!(
        "there is no distribution `{name}`; did you mean `{meant}`? If it is a type of your own, \
         write `self::{name}`"
    ))
}
