//! Checks on the arguments of each law that the data alone gives.

use std::fmt::Display;

use super::Statement;
use crate::Domain;
use crate::data::{DataError, DataErrorKind, spell};
use crate::distributions::Limit;
use crate::graph::{ColumnId, Field, Formula, Law, NodeId, Role, Scalar};

impl Statement<'_> {
    pub fn role(&self, role: &Role) -> Result<(), DataError> {
        match role {
            Role::Latent(law) => self.law(law),
            Role::Observed(column, law) => {
                self.all_present(*column).and_then(|()| self.arguments(law))
            }
            Role::ObservedVector(column, law) => {
                self.all_present(*column).and_then(|()| self.law(law))
            }
            Role::Predicted(law) => self.arguments(law),
            Role::Derived(_) | Role::Factor(_) => Ok(()),
        }
    }

    fn law(&self, law: &Law) -> Result<(), DataError> {
        let positive = |formula: &Formula, argument, law| {
            self.in_domain(formula.node, Domain::Positive, argument, law)
        };
        match law {
            Law::Scalar(law) | Law::Ordered(law) => self.arguments(law),
            Law::MvNormal { sd, .. } => positive(sd, "sd", "MvNormal"),
            Law::MvStudentT { df, scale, .. } => {
                positive(df, "df", "MvStudentT").and(positive(scale, "scale", "MvStudentT"))
            }
            Law::Dirichlet { concentration } => {
                positive(concentration, "concentration", "Dirichlet")
            }
            Law::Multinomial { trials, probability, .. } => {
                self.in_domain(trials.node, Domain::Count, "number of trials", "Multinomial")?;
                self.in_domain(probability.node, Domain::Probability, "probability", "Multinomial")
            }
            Law::Field { field: Field::SumToZero, sd } => positive(sd, "sd", "SumToZero"),
            Law::Field { field: Field::RandomWalk, sd } => positive(sd, "sd", "RandomWalk"),
            Law::Field { field: Field::Ar1(correlation), sd } => {
                let what = "the correlation of Ar1 must be above -1 and below 1";
                self.require(correlation.node, |value| value.abs() < 1.0, what)?;
                positive(sd, "sd", "Ar1")
            }
            Law::Field { field: Field::Icar { edges }, sd } => {
                self.edges(*edges).and(positive(sd, "sd", "Icar"))
            }
            Law::Lkj { shape } => {
                let scalar = Statement { shape: &[], ..*self };
                scalar.expression(*shape)?;
                scalar.in_domain(*shape, Domain::Positive, "shape", "Lkj")
            }
        }
    }

    fn edges(&self, ends: [ColumnId; 2]) -> Result<(), DataError> {
        ends.iter().try_for_each(|&end| self.all_present(end))?;
        let [from, to] = ends.map(|end| &self.data.columns[end].members);
        let Some(edge) = from.iter().zip(to).position(|(from, to)| from == to) else {
            return Ok(());
        };
        let member = self.data.label(self.shape[self.shape.len() - 1], from[edge] as usize);
        let message = format!(
            "this edge of `{}` joins `{member}` to itself; an island needs no edge",
            self.name
        );
        let name = self.data.graph.columns[ends[1]].name;
        Err(DataError::new(DataErrorKind::Index, message).at(name, self.data.origin(ends[1], edge)))
    }

    fn arguments(&self, law: &Scalar) -> Result<(), DataError> {
        let family = &law.family;
        for (k, argument) in law.arguments.iter().enumerate() {
            self.in_domain(argument.node, family.domains[k], family.arguments[k], family.name())?;
        }
        self.ends_in_order(law)
    }

    fn in_domain(
        &self,
        node: NodeId,
        domain: Domain,
        argument: &str,
        family: &str,
    ) -> Result<(), DataError> {
        let what = format_args!("the {argument} of {family} must be {}", domain.description());
        self.require(node, |value| domain.contains(value), what)
    }

    /// If `node` is free of parameters, it must pass `test` in every row.
    fn require(
        &self,
        node: NodeId,
        test: impl Fn(f64) -> bool,
        what: impl Display,
    ) -> Result<(), DataError> {
        if !self.data.is_known(node) {
            return Ok(());
        }
        let values = self.data.evaluate_compact(self.shape, node);
        let Some(row) = values.iter().position(|&value| !test(value)) else {
            return Ok(());
        };
        let (text, element) = (spell(self.data.graph, node), self.element(row));
        Err(self.fault(
            &[node],
            row,
            format!("`{text}` is {} in `{element}`, but {what}", values[row]),
        ))
    }

    fn ends_in_order(&self, law: &Scalar) -> Result<(), DataError> {
        let [lower, upper] = self.data.known_ends(self.shape, law);
        let limits = law.family.support.limits().into_iter();
        let nodes = limits.flat_map(Limit::arguments).map(|k| law.arguments[k].node);
        let nodes: Vec<_> = nodes.filter(|&node| self.data.is_known(node)).collect();
        let ends = |row: usize| (lower[row.min(lower.len() - 1)], upper[row.min(upper.len() - 1)]);
        let empty = |(lower, upper)| lower > upper || (lower == upper && !law.family.discrete);
        let Some(row) = (0..lower.len().max(upper.len())).find(|&row| empty(ends(row))) else {
            return Ok(());
        };
        let texts: Vec<_> = nodes.iter().map(|&node| spell(self.data.graph, node)).collect();
        let ((lower, upper), element) = (ends(row), self.element(row));
        let message = format!(
            "the ends of {} (`{}`) are {lower} and {upper} in `{element}`, but the lower must be below the upper",
            law.family.name(),
            texts.join("`, `")
        );
        Err(self.fault(&nodes, row, message))
    }
}
