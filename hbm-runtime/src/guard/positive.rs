//! Proves that Z = 0, or that Z > 0.
//!
//! A density is 0 outside its support, and where an argument is outside its domain. If one row's is
//! 0 for almost all parameters, Z = 0. If every row's is positive for almost all of them, Z > 0.

use super::analysis::{ByRow, Detail, Ranges};
use super::exact::Interval;
use super::{Evidence, Inside, Verdict, feasible, name_row, poles, search};
use crate::data::spell;
use crate::distributions::{
    Beta, Binomial, Exponential, Gamma, HalfCauchy, HalfNormal, InverseGamma, LogNormal, Pareto,
    Poisson, PoissonLog, Uniform,
};
use crate::graph::{Family, Law, NodeId, Role, Scalar, VariableId};
use crate::{Domain, End};

/// Ok if Z > 0 is proved, and else a verdict of zero, infinite at a pole, or undecided.
pub(super) fn supports_hold(ranges: &Ranges) -> Result<Inside, Verdict> {
    let mut doubts = Vec::new();
    for id in 0..ranges.data.graph().variables.len() {
        let fault = match worst_fault(ranges, id, Detail::Hull) {
            Some(Fault { certain: false, .. }) => worst_fault(ranges, id, Detail::Rows),
            fault => fault,
        };
        match fault {
            Some(fault) if fault.certain => {
                return Err(Verdict::proved(Evidence::Zero, fault.explain(ranges, id)));
            }
            Some(fault) => doubts.push((id, fault)),
            None => {}
        }
    }
    let Some(&(id, worst)) = doubts.iter().min_by_key(|(_, fault)| fault.doubt) else {
        return Ok(Inside::new());
    };
    let ids: Vec<_> = doubts.iter().map(|&(id, _)| id).collect();
    let settled = match worst.doubt {
        _ if doubts.iter().any(|(_, fault)| fault.doubt != worst.doubt) => None,
        Doubt::Moving => feasible::interior_point(ranges, &ids)
            .or_else(|| search::interior_box(ranges.data, &ids).map(Ok)),
        Doubt::Pole => poles::infinite_density(ranges, &ids).map(Err),
        Doubt::Other => None,
    };
    settled.unwrap_or_else(|| Err(Verdict::undecided(worst.explain(ranges, id))))
}

/// What might settle a fault that is not certain, hardest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    #[default]
    Other,
    /// A Gamma or Beta observation is at an end of its support.
    Pole,
    /// An end of an observation's support moves with the parameters.
    Moving,
}

/// Why a row's density is 0, or may be.
#[derive(Clone, Copy)]
struct Fault {
    row: usize,
    cause: Cause,
    certain: bool,
    doubt: Doubt,
}

#[derive(Clone, Copy)]
enum Cause {
    /// An argument is outside its domain.
    Argument {
        node: NodeId,
        name: &'static str,
        domain: Domain,
    },
    /// The ends of the support are in the wrong order.
    EmptySupport,
    Outside,
    /// The observation is at an end of a density's support.
    Edge,
    /// The argument at this position is at an end of its domain, which rules the observation out.
    Degenerate(usize),
}

/// Whether something holds almost surely, fails almost surely, or neither is known.
type Truth = Option<bool>;

fn truth(holds: bool, fails: bool) -> Truth {
    (holds || fails).then_some(holds)
}

/// Keeps the first certain fault, or else the first of the hardest doubts.
#[derive(Default)]
struct Faults(Option<Fault>);

impl Faults {
    fn require(&mut self, rows: usize, cause: Cause, holds: impl Fn(usize) -> Truth) {
        self.require_unless(Doubt::Other, rows, cause, holds);
    }

    fn require_unless(
        &mut self,
        doubt: Doubt,
        rows: usize,
        cause: Cause,
        holds: impl Fn(usize) -> Truth,
    ) {
        for row in 0..rows {
            let truth = holds(row);
            let worse = |fault: Fault| !fault.certain && (truth.is_some() || doubt < fault.doubt);
            if truth != Some(true) && self.0.is_none_or(worse) {
                self.0 = Some(Fault { row, cause, certain: truth.is_some(), doubt });
            }
        }
    }

    fn argument(
        &mut self,
        range: &ByRow<Interval>,
        node: NodeId,
        name: &'static str,
        domain: Domain,
    ) {
        self.require(range.len(), Cause::Argument { node, name, domain }, |row| {
            within(range[row], domain)
        });
    }
}

fn within(range: Interval, domain: Domain) -> Truth {
    match domain {
        Domain::Real => truth(range.is_defined(), false),
        Domain::Positive => truth(range.above(0.0), range.at_most(0.0)),
        Domain::NonNegative | Domain::Count => truth(range.at_least(0.0), range.below(0.0)),
        Domain::NonPositive => truth(range.at_most(0.0), range.above(0.0)),
        Domain::Probability => {
            truth(range.at_least(0.0) && range.at_most(1.0), range.below(0.0) || range.above(1.0))
        }
    }
}

fn worst_fault(ranges: &Ranges, id: VariableId, detail: Detail) -> Option<Fault> {
    let variable = &ranges.data.graph().variables[id];
    let mut faults = Faults::default();
    let range = |node| ranges.of(variable.shape, node, detail);
    // Binding has checked the arguments that are free of parameters.
    let mut check = |node, name, domain| {
        if !ranges.data.is_known(node) {
            faults.argument(&range(node), node, name, domain);
        }
    };
    if let Role::Latent(Law::MvNormal { mean, sd, .. }) = &variable.role {
        check(mean.node, "mean", Domain::Real);
        check(sd.node, "sd", Domain::Positive);
    }
    if let Role::Factor(term) = &variable.role {
        check(term.node, "value", Domain::Real);
    }
    let Some(law) = variable.scalar_law() else { return faults.0 };
    for (k, argument) in law.arguments.iter().enumerate() {
        check(argument.node, law.family.arguments[k], law.family.domains[k]);
    }
    let ends = [law.family.support.lower, law.family.support.upper];
    let moves = |end: &End| matches!(*end, End::Argument(k) if !ranges.data.is_known(law.arguments[k].node));
    let is_density = matches!(variable.role, Role::Observed(..)) && !law.family.discrete;
    let moving = ends.each_ref().map(|end| is_density && moves(end));
    let doubt = if moving.contains(&true) { Doubt::Moving } else { Doubt::Other };
    if ends.iter().any(moves) && !ends.contains(&End::Unbounded) && !law.family.discrete {
        let width = ranges.width(variable.shape, law, detail);
        faults.require_unless(doubt, width.len(), Cause::EmptySupport, |row| {
            within(width[row], Domain::Positive)
        });
    }
    if let Role::Observed(column, _) = variable.role {
        let argument = |k: usize| range(law.arguments[k].node);
        let observed =
            Observed { law, values: ranges.data.column(column), moving, argument: &argument };
        if ends != [End::Unbounded; 2] {
            observed.in_support(&ranges.ends(variable.shape, law, detail), &mut faults);
        }
        observed.not_degenerate(detail, &mut faults);
    }
    faults.0
}

struct Observed<'a> {
    law: &'a Scalar,
    values: &'a [f64],
    /// Whether each end of a density's support moves with the parameters.
    moving: [bool; 2],
    argument: &'a dyn Fn(usize) -> ByRow<Interval>,
}

impl Observed<'_> {
    fn in_support(&self, [lower, upper]: &[ByRow<Interval>; 2], faults: &mut Faults) {
        let (y, rows) = (self.values, self.values.len());
        let doubt = if self.moving.contains(&true) { Doubt::Moving } else { Doubt::Other };
        faults.require_unless(doubt, rows, Cause::Outside, |row| {
            let (lower, upper, y) = (lower[row], upper[row], y[row]);
            truth(lower.at_most(y) && upper.at_least(y), lower.above(y) || upper.below(y))
        });
        if self.law.family.discrete {
            return;
        }
        for (side, end) in [lower, upper].into_iter().enumerate() {
            let on_edge = |row: usize| !(end[row].below(y[row]) || end[row].above(y[row]));
            if (0..rows).any(on_edge) {
                let positive = self.positive_on_edge(side);
                let doubt = match self.law.family {
                    _ if self.moving[side] => Doubt::Moving,
                    family if family.is::<Gamma>() || family.is::<Beta>() => Doubt::Pole,
                    _ => Doubt::Other,
                };
                faults.require_unless(doubt, rows, Cause::Edge, |row| {
                    if on_edge(row) { positive[row] } else { Some(true) }
                });
            }
        }
    }

    /// Whether the density is positive and finite at the lower (0) or upper (1) end of its support.
    fn positive_on_edge(&self, side: usize) -> ByRow<Truth> {
        let family = &self.law.family;
        let closed = [
            Family::is::<Uniform>,
            Family::is::<Exponential>,
            Family::is::<HalfNormal>,
            Family::is::<HalfCauchy>,
            Family::is::<Pareto>,
        ];
        if family.is::<Gamma>() || family.is::<Beta>() {
            (self.argument)(side).map(|shape| truth(false, shape.above(1.0)))
        } else {
            let vanishes = family.is::<LogNormal>() || family.is::<InverseGamma>();
            ByRow::one(truth(closed.iter().any(|is| is(family)), vanishes))
        }
    }

    /// At an end of an argument's domain, a distribution may give no mass to part of its support.
    fn not_degenerate(&self, detail: Detail, faults: &mut Faults) {
        let (family, y, rows) = (&self.law.family, self.values, self.values.len());
        let closed =
            |&k: &usize| matches!(family.domains[k], Domain::NonNegative | Domain::Probability);
        for k in (0..family.domains.len()).filter(closed) {
            let range = (self.argument)(k);
            let top = if family.domains[k] == Domain::Probability { 1.0 } else { f64::INFINITY };
            let interior = |row: usize| range[row].above(0.0) && range[row].below(top);
            if (0..range.len()).all(interior) {
                continue;
            }
            let arguments: Vec<_> = (0..family.domains.len()).map(self.argument).collect();
            let (poisson, binomial) =
                (family.is::<Poisson>() || family.is::<PoissonLog>(), family.is::<Binomial>());
            faults.require(rows, Cause::Degenerate(k), |row| {
                let needs_some = y[row] > 0.0;
                let needs_room = binomial && arguments[0][row].above(y[row]);
                let range = range[row];
                if poisson || binomial {
                    let holds =
                        (!needs_some || range.above(0.0)) && (!needs_room || range.below(1.0));
                    truth(
                        holds,
                        (needs_some && range.at_most(0.0)) || (needs_room && range.at_least(1.0)),
                    )
                } else {
                    let checked = || {
                        detail == Detail::Rows && keeps_its_support(family, y[row], &arguments, row)
                    };
                    truth(interior(row) || checked(), false)
                }
            });
        }
    }
}

/// A kernel promises a positive density on its support, but its author may not have thought of the
/// ends of its arguments' domains. So the promise is accepted there only if it holds at one point.
fn keeps_its_support(family: &Family, y: f64, arguments: &[ByRow<Interval>], row: usize) -> bool {
    let inside = |range: &ByRow<Interval>| match (range[row].lower.at, range[row].upper.at) {
        (f64::NEG_INFINITY, f64::INFINITY) => 0.0,
        (lower, f64::INFINITY) => lower + 1.0,
        (f64::NEG_INFINITY, upper) => upper - 1.0,
        (lower, upper) => lower.midpoint(upper),
    };
    (family.log_density)(y, &arguments.iter().map(inside).collect::<Vec<_>>()) > f64::NEG_INFINITY
}

impl Fault {
    fn explain(self, ranges: &Ranges, id: VariableId) -> String {
        let (data, graph) = (ranges.data, ranges.data.graph());
        let (variable, row) = (&graph.variables[id], name_row(data, id, self.row));
        let law = variable.scalar_law();
        let family = law.map_or(
            if matches!(variable.role, Role::Factor(_)) { "a factor" } else { "MvNormal" },
            |law| law.family.name().trim_end_matches("Logit").trim_end_matches("Log"),
        );
        let value = match variable.role {
            Role::Observed(column, _) => data.column(column)[self.row],
            _ => f64::NAN,
        };
        match (self.cause, self.certain, law) {
            (Cause::Argument { node, name, domain }, certain, _) => {
                let (text, domain) = (spell(graph, node), domain.description());
                let subject =
                    format!("the {name} of {family} must be {domain}, but in {row} it is `{text}`");
                if certain {
                    format!("{subject}, which never is. Check that row's data")
                } else {
                    format!(
                        "{subject}, which was not shown to be so for all values of the parameters. \
                         Give them priors with a narrower support, or use a link such as `exp` or `inv_logit`"
                    )
                }
            }
            (Cause::Outside, true, Some(law)) => {
                let [lower, upper] = ranges.ends(variable.shape, law, Detail::Rows);
                let (lower, upper) = (lower[self.row].lower.at, upper[self.row].upper.at);
                format!(
                    "{row} is {value}, but its {family} distribution only gives values from {lower} to {upper}. \
                     Correct the value, or use a distribution that allows it"
                )
            }
            (Cause::Outside, ..) => format!(
                "the support of {row} moves with the parameters, and it was not shown that they can put \
                 every observation inside its own. Use priors that keep {value} inside, or a distribution \
                 with a fixed support"
            ),
            (Cause::Edge, certain, _) => format!(
                "{row} is {value}, at the end of the support of {family}, where its density {}. If the \
                 value was rounded, move it inside; if not, use a distribution that allows it",
                if certain { "is 0" } else { "may be 0 or infinite" }
            ),
            (Cause::Degenerate(k), certain, Some(law)) => format!(
                "{row} is {value}, which {family} cannot give when its {} is at the end of its range, as `{}` {} \
                 there. Check that row's data",
                law.family.arguments[k],
                spell(graph, law.arguments[k].node),
                if certain { "is" } else { "may be" }
            ),
            (_, certain, _) => format!(
                "the lower end of {family} in {row} {} below its upper end. Write the upper end as the lower \
                 end plus a positive width",
                if certain { "is never" } else { "was not shown to be always" }
            ),
        }
    }
}
