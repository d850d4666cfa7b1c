//! Everything that one statement needs for its density to be positive.

use super::fault::{Cause, Doubt, Fault, Truth, truth};
use super::order::ascend;
use super::reach::{Event, Reach};
use crate::Domain;
use crate::distributions::Form;
use crate::distributions::Limit;
use crate::distributions::{Dirichlet, OrderedLogistic};
use crate::graph::{Field, Formula, Law, Role, Scalar, Shape, VariableId};
use crate::guard::analysis::{ByRow, Detail, Ranges, fills_its_support, known, part};
use crate::guard::exact::Interval;

struct Statement<'a> {
    ranges: &'a Ranges<'a>,
    shape: Shape,
    detail: Detail,
    /// Empty unless it is observed.
    y: &'a [f64],
}

pub(super) fn worst_fault(ranges: &Ranges, id: VariableId, detail: Detail) -> Option<Fault> {
    let (data, variable) = (ranges.data, &ranges.data.graph().variables[id]);
    let y = match variable.role {
        Role::Observed(column, _) | Role::ObservedVector(column, _) => data.column(column),
        _ => &[],
    };
    let statement = Statement { ranges, shape: variable.shape, detail, y };
    match &variable.role {
        _ if data.rows(variable.shape) == 0 => None,
        Role::Latent(law) => statement.joint(law),
        Role::Observed(_, law) => statement.observed(law, y),
        Role::ObservedVector(_, law) => {
            Fault::worst([statement.joint(law), statement.vectors(law, y)])
        }
        Role::Factor(term) => statement.in_domain(term, "value", Domain::Real),
        Role::Predicted(_) | Role::Derived(_) => None,
    }
}

fn within(range: Interval, domain: Domain) -> Truth {
    match domain {
        Domain::Real => truth(range.is_defined(), false),
        Domain::Positive => truth(range.above(0.0), range.at_most(0.0)),
        Domain::NonNegative | Domain::Count => truth(range.at_least(0.0), range.below(0.0)),
        Domain::NonPositive => within(-range, Domain::NonNegative),
        Domain::Probability => {
            truth(range.at_least(0.0) && range.at_most(1.0), range.below(0.0) || range.above(1.0))
        }
    }
}

fn require(truths: &ByRow<Truth>, cause: Cause, doubt: Doubt) -> Option<Fault> {
    Fault::worst((0..truths.len()).map(|row| Fault::unless(truths[row], row, cause, doubt)))
}

impl Statement<'_> {
    fn range(&self, formula: &Formula) -> ByRow<Interval> {
        self.ranges.of(self.shape, formula.node, self.detail)
    }

    /// Binding has checked the arguments that are free of parameters.
    fn in_domain(&self, formula: &Formula, name: &'static str, domain: Domain) -> Option<Fault> {
        (!self.ranges.data.is_known(formula.node)).then_some(())?;
        let cause = Cause::Argument { node: formula.node, name, must_be: domain.description() };
        require(&self.range(formula).map(|range| within(range, domain)), cause, Doubt::Other)
    }

    fn joint(&self, law: &Law) -> Option<Fault> {
        let real = |formula, name| self.in_domain(formula, name, Domain::Real);
        let positive = |formula, name| self.in_domain(formula, name, Domain::Positive);
        match law {
            Law::Scalar(law) | Law::Ordered(law) => self.scalar(law, Doubt::Other),
            Law::MvNormal { mean, sd, .. } => {
                Fault::worst([real(mean, "mean"), positive(sd, "sd")])
            }
            Law::MvStudentT { df, location, scale, .. } => Fault::worst([
                positive(df, "df"),
                real(location, "location"),
                positive(scale, "scale"),
            ]),
            Law::Dirichlet { concentration } => positive(concentration, "concentration"),
            Law::Multinomial { probability, .. } => {
                self.in_domain(probability, "probability", Domain::NonNegative)
            }
            Law::Field { field: Field::Ar1(correlation), sd } => {
                Fault::worst([self.stationary(correlation), positive(sd, "sd")])
            }
            Law::Field { sd, .. } => positive(sd, "sd"),
            Law::Lkj { .. } => None,
        }
    }

    fn stationary(&self, correlation: &Formula) -> Option<Fault> {
        let holds = |range: Interval| truth(range.abs().below(1.0), range.abs().at_least(1.0));
        let (name, must_be) = ("correlation", "strictly between −1 and 1");
        let cause = Cause::Argument { node: correlation.node, name, must_be };
        require(&self.range(correlation).map(holds), cause, Doubt::Other)
    }

    /// That it is a distribution. `moving` is the doubt if its support may be empty.
    fn scalar(&self, law: &Scalar, moving: Doubt) -> Option<Fault> {
        let family = law.family;
        let argument =
            |k| self.in_domain(&law.arguments[k], family.arguments[k], family.domains[k]);
        Fault::worst((0..law.arguments.len()).map(argument).chain([self.has_mass(law, moving)]))
    }

    fn has_mass(&self, law: &Scalar, moving: Doubt) -> Option<Fault> {
        let of = |family, first| self.has_mass(&part(law, family, first), moving);
        match law.family.form() {
            Form::Plain if law.family.is::<OrderedLogistic>() => self.cutpoints(law),
            Form::Plain => self.has_width(law, moving),
            Form::Truncated { base, .. } => Fault::worst([
                of(base, 0),
                self.has_width(law, moving),
                self.keeps_some(law, moving),
            ]),
            Form::RightCensored(base)
            | Form::LeftCensored(base)
            | Form::IntervalCensored(base)
            | Form::ZeroInflated(base)
            | Form::Hurdle(base) => of(base, 0),
            Form::Mixture(a, b) => Fault::worst([of(a, 0), of(b, a.domains.len())]),
        }
    }

    fn has_width(&self, law: &Scalar, doubt: Doubt) -> Option<Fault> {
        let is_open =
            |limit: &Limit| limit.fixed.is_infinite() && limit.arguments().next().is_none();
        let is_closed = !law.family.support.limits().iter().any(is_open);
        (is_closed && self.ranges.moving_ends(law).contains(&true)).then_some(())?;
        let domain = if law.family.discrete { Domain::NonNegative } else { Domain::Positive };
        let widths = self.ranges.width(self.shape, law, self.detail);
        require(&widths.map(|width| within(width, domain)), Cause::EmptySupport, doubt)
    }

    /// A truncated prior must keep some of its mass. An observation inside it shows as much.
    fn keeps_some(&self, law: &Scalar, moving: Doubt) -> Option<Fault> {
        (moving == Doubt::Other).then_some(())?;
        let reach = Reach::of(self.ranges, self.shape, law, self.detail);
        let faults = (0..self.ranges.data.rows(self.shape)).map(|row| reach.fault(row, Event::ANY));
        Fault::worst(faults).map(|fault| Fault { cause: Cause::EmptySupport, ..fault })
    }

    /// Two may be equal, unless the category between them is observed.
    fn cutpoints(&self, law: &Scalar) -> Option<Fault> {
        Fault::worst(law.arguments[1..].windows(2).zip(2..).map(|(pair, between)| {
            let pair = [pair[0].node, pair[1].node];
            let truths = ascend(self.ranges, self.shape, pair, self.detail);
            let strictly = truths.0.iter().all(|truth| truth[0] == Some(true));
            let may_tie = |row| self.y.get(row).is_some_and(|&y| y != f64::from(between));
            let rows = 0..if strictly { 0 } else { truths.len().max(self.y.len()) };
            let truths = ByRow(rows.map(|row| truths[row][usize::from(may_tie(row))]).collect());
            require(&truths, Cause::Unordered(pair), Doubt::Other)
        }))
    }

    fn observed(&self, law: &Scalar, y: &[f64]) -> Option<Fault> {
        let reach = Reach::of(self.ranges, self.shape, law, self.detail);
        let rows = 0..if reach.is_everywhere() { 0 } else { y.len() };
        let of_values = Fault::worst(rows.map(|row| reach.fault(row, Event::at(y[row]))));
        let fault = Fault::worst([self.scalar(law, Doubt::Moving), of_values])?;
        // The linear program knows only densities on one interval.
        let beyond = law.family.discrete || !fills_its_support(law.family);
        let doubt = if fault.doubt == Doubt::Moving && beyond { Doubt::Other } else { fault.doubt };
        Some(Fault { doubt, ..fault })
    }

    fn vectors(&self, law: &Law, y: &[f64]) -> Option<Fault> {
        let length = self.ranges.data.rows(&self.shape[self.shape.len() - 1..]);
        let totals = |needed: &dyn Fn(usize) -> f64, holds: &dyn Fn(&[f64], f64) -> bool| {
            Fault::worst(y.chunks(length).enumerate().map(|(at, vector)| {
                let (row, needed) = (at * length, needed(at * length));
                let cause = Cause::Total([vector.iter().sum(), needed]);
                Fault::unless(Some(holds(vector, needed)), row, cause, Doubt::Other)
            }))
        };
        let each = |fault: &dyn Fn(usize) -> Option<Fault>| Fault::worst((0..y.len()).map(fault));
        match law {
            Law::Multinomial { trials, probability, .. } => {
                let trials = known(self.ranges.data, self.shape, trials.node);
                let cause = Cause::Degenerate { node: probability.node, name: "probability" };
                let range = self.range(probability);
                let possible = |row: usize| match y[row] {
                    0.0 => None,
                    _ => Fault::unless(
                        within(range[row], Domain::Positive),
                        row,
                        cause,
                        Doubt::Other,
                    ),
                };
                let adds_up = |counts: &[f64], trials| counts.iter().sum::<f64>() == trials;
                Fault::worst([totals(&|row| trials[row], &adds_up), each(&possible)])
            }
            Law::Dirichlet { concentration } => {
                let range = self.range(concentration);
                let share = |row: usize| match y[row] {
                    ..0.0 => {
                        Fault::unless(Some(false), row, Cause::Outside([0.0, 1.0]), Doubt::Other)
                    }
                    0.0 if range[row].above(1.0) => {
                        Fault::unless(Some(false), row, Cause::Edge, Doubt::Other)
                    }
                    0.0 => {
                        let doubt =
                            if range[row].below(1.0) { Doubt::Infinite } else { Doubt::Pole };
                        Fault::unless(None, row, Cause::Pole(concentration.node), doubt)
                    }
                    _ => None,
                };
                let flat = vec![1.0; length];
                let adds_up = |shares: &[f64], _| {
                    Dirichlet::log_density_of(shares, &flat) > f64::NEG_INFINITY
                };
                Fault::worst([each(&share), totals(&|_| 1.0, &adds_up)])
            }
            _ => None,
        }
    }
}
