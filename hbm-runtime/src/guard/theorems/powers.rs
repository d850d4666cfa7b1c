//! Rules BB, GP and P: one or two parameters, in which the integrand is a power law far out.
//!
//! Its logarithm is then within a constant of a piecewise linear function of their coordinates. The
//! integral is finite if and only if that function is negative on the edges of every piece.

use super::{finite, infinite, list};
use crate::distributions::{
    Beta, BetaBinomial, Binomial, BinomialLogit, Exponential, Gamma, HalfNormal, Poisson, Uniform,
};
use crate::graph::{NodeId, Role, Scalar, Shape, VariableId};
use crate::guard::analysis::{
    ByRow, Cone, Order, Ranges, Stop, constant, elements, factors, is_root, known, relevant,
};
use crate::guard::exact::{Dyadic, Ring};
use crate::guard::{Subject, Verdict};

const MOST_CONES: usize = 256;

/// The order of a likelihood, and whether on each edge it is a lower bound as well as an upper one.
type Likelihood = Result<(Order, [bool; 2]), Stop>;

/// One observation, perhaps one level of groups, and independent scalar parameters.
struct Small<'a> {
    ranges: &'a Ranges<'a>,
    parameters: Vec<VariableId>,
    groups: Option<VariableId>,
    shape: Shape,
    law: &'static Scalar,
    y: &'a [f64],
}

/// Rule BB. With A groups that have a success and B a failure among m, Y successes and F failures,
/// the likelihood is of order a^A b^B (1 + a)^(Y − A) (1 + b)^(F − B) / (k^m (1 + k)^(Y + F − m)),
/// where k = a + b.
pub(in crate::guard) fn beta_binomial(subject: &Subject) -> Option<Verdict> {
    let model = Small::of(subject.ranges)?;
    let ((shape, [a, b]), groups) = if model.law.family.is::<BetaBinomial>() {
        let rows = model.groups.is_none().then(|| (0..model.y.len() as u32).collect())?;
        ((model.shape, [1, 2].map(|k| model.law.arguments[k].node)), ByRow(rows))
    } else {
        model.law.family.is::<Binomial>().then_some(())?;
        (model.group_arguments::<Beta>()?, model.group_of(model.law.arguments[1].node)?)
    };
    let trials = model.known(0)?;
    let successes = model.tally(&groups, |row| model.y[row]);
    let failures = model.tally(&groups, |row| trials[row] - model.y[row]);
    let all = model.tally(&groups, |row| trials[row]);
    model.decide("beta-binomial", |cone| {
        let (a, b) = (cone.of(shape, a)?, cone.of(shape, b)?);
        let order = successes.rising(&a)? + failures.rising(&b)? - all.rising(&a.max(&b)?)?;
        Ok((order, [true; 2]))
    })
}

/// Rule GP. With shape a and rate b, the likelihood is of order a^A (1 + a)^(Y − A) / (1 + b)^Y,
/// times Π (1 + t / b)^−a over the groups' exposures t.
pub(in crate::guard) fn gamma_poisson(subject: &Subject) -> Option<Verdict> {
    let model = Small::of(subject.ranges)?;
    let (data, (shape, [a, b])) = (subject.ranges.data, model.group_arguments::<Gamma>()?);
    model.law.family.is::<Poisson>().then_some(())?;
    let (exposures, reads): (Vec<_>, Vec<_>) =
        factors(data, model.law.arguments[0].node).into_iter().partition(|&f| data.is_known(f));
    let groups = model.group_of(*reads.first().filter(|_| reads.len() == 1)?)?;
    let exposures: Vec<_> = exposures.iter().map(|&f| known(data, model.shape, f)).collect();
    let counts = model.tally(&groups, |row| model.y[row]);
    let exposed = model.tally(&groups, |row| exposures.iter().all(|t| t[row] != 0.0).into()).some;
    (exposed > 0).then_some(())?;
    let least_shape = Dyadic::of(subject.ranges.hull(shape, a).lower.at.max(0.0));
    let fixed_shape = constant(data, shape, a).is_some();
    model.decide("gamma-Poisson", |cone| {
        let (a, b) = (cone.of(shape, a)?, cone.of(shape, b)?);
        let order = counts.rising(&a)? - b.one_plus()?.times(counts.total.clone())
            + (a.clone() - b.one_plus()?).decay()?
            + b.saturated()?.times(least_shape.clone() * Dyadic::count(exposed));
        // As b → 0 with a held, the power of b depends on a.
        let exact = |k: usize| fixed_shape || !(a.0[k].is_zero() && b.0[k].is_negative());
        Ok((order, [exact(0), exact(1)]))
    })
}

/// Rule P, for a rate, a scale or a probability that every row shares up to a known factor.
pub(in crate::guard) fn single_power(subject: &Subject) -> Option<Verdict> {
    let model = Small::of(subject.ranges).filter(|model| model.groups.is_none())?;
    let (data, family, shape) = (subject.ranges.data, model.law.family, model.shape);
    let (rows, total) = (Dyadic::count(model.y.len()), model.sum(|row| model.y[row]));
    let node = model.law.arguments.last()?.node;
    let from_zero = || constant(data, shape, model.law.arguments[0].node) == Some(0.0);
    let first = model.known(0).map(|first| model.sum(|row| first[row]));
    let cut_off = |rate: Order| if total.is_zero() { Ok(Order::default()) } else { rate.decay() };
    model.decide(family.name().trim_end_matches("Logit"), |cone| {
        let first = || first.clone().ok_or(Stop::Unknown);
        if family.is::<BinomialLogit>() {
            let odds = cone.exp(shape, node)?;
            return Ok((odds.times(total.clone()) - odds.one_plus()?.times(first()?), [true; 2]));
        }
        let x = cone.of(shape, node)?;
        let order = if family.is::<Exponential>() {
            x.times(rows.clone()) + cut_off(x)?
        } else if family.is::<Gamma>() {
            x.times(first()?) + cut_off(x)?
        } else if family.is::<Poisson>() {
            x.times(total.clone()) + x.decay()?
        } else if family.is::<Binomial>() {
            x.times(total.clone()) + cone.complement(shape, node)?.times(first()? + -total.clone())
        } else if family.is::<HalfNormal>() {
            x.times(-rows.clone()) + cut_off(-x)?
        } else if family.is::<Uniform>() && from_zero() {
            // Where the width is held, the data may lie outside it.
            let exact = x.0.each_ref().map(|edge| !edge.is_zero());
            return Ok((x.times(-rows.clone()) + cut_off(-x)?, exact));
        } else {
            return Err(Stop::Unknown);
        };
        Ok((order, [true; 2]))
    })
}

/// Counts, summed within groups.
struct Tally {
    /// The groups whose count is not 0.
    some: usize,
    total: Dyadic,
}

impl Tally {
    /// The order of the product over groups of x (x + 1) ⋯ (x + count − 1).
    fn rising(&self, x: &Order) -> Result<Order, Stop> {
        let some = Dyadic::count(self.some);
        Ok(x.times(some.clone()) + x.one_plus()?.times(self.total.clone() + -some))
    }
}

impl<'a> Small<'a> {
    fn of(ranges: &'a Ranges<'a>) -> Option<Self> {
        let (data, graph) = (ranges.data, ranges.data.graph());
        let (mut parameters, mut groups, mut observed) = (Vec::new(), Vec::new(), Vec::new());
        for ((id, variable), relevant) in graph.variables.iter().enumerate().zip(relevant(data)) {
            match &variable.role {
                _ if data.rows(variable.shape) == 0 => {}
                Role::ObservedVector(..) => return None,
                Role::Observed(column, law) => observed.push((variable.shape, law, *column)),
                Role::Latent(_) if !relevant => {}
                Role::Latent(_) if variable.shape.is_empty() && is_root(data, variable) => {
                    parameters.push(id);
                }
                Role::Latent(_) => groups.push(id),
                Role::Factor(term) if graph.reads(term).any(|read| groups.contains(&read.0)) => {
                    return None;
                }
                Role::Factor(_) | Role::Derived(_) | Role::Predicted(_) => {}
            }
        }
        let [(shape, law, column)] = observed[..] else { return None };
        let (y, fits) =
            (data.column(column), groups.len() < 2 && (1..=2).contains(&parameters.len()));
        fits.then(|| Self { ranges, parameters, groups: groups.pop(), shape, law, y })
    }

    fn group_arguments<D: 'static>(&self) -> Option<(Shape, [NodeId; 2])> {
        let variable = &self.ranges.data.graph().variables[self.groups?];
        let law = variable.scalar_law().filter(|law| law.family.is::<D>())?;
        Some((variable.shape, [0, 1].map(|k| law.arguments[k].node)))
    }

    /// Each row's group, if `node` reads the groups.
    fn group_of(&self, node: NodeId) -> Option<ByRow<u32>> {
        let (read, groups) = elements(self.ranges.data, self.shape, node)?;
        (Some(read) == self.groups).then_some(groups)
    }

    fn known(&self, argument: usize) -> Option<ByRow<f64>> {
        let (data, node) = (self.ranges.data, self.law.arguments[argument].node);
        data.is_known(node).then(|| known(data, self.shape, node))
    }

    fn sum(&self, value: impl Fn(usize) -> f64) -> Dyadic {
        (0..self.y.len()).map(|row| Dyadic::of(value(row))).sum()
    }

    fn tally(&self, groups: &ByRow<u32>, count: impl Fn(usize) -> f64) -> Tally {
        let rows = (0..self.y.len()).filter(|&row| count(row) > 0.0);
        let some = rows.map(|row| groups[row]).collect::<rustc_hash::FxHashSet<_>>().len();
        Tally { some, total: self.sum(count) }
    }

    fn decide(&self, name: &str, likelihood: impl Fn(&Cone) -> Likelihood) -> Option<Verdict> {
        let integrand = |cone: &Cone| -> Likelihood {
            let (order, exact) = likelihood(cone)?;
            let mut priors = self.parameters.iter().map(|&id| cone.prior(id));
            Ok((priors.try_fold(order + cone.factors()?, |sum, prior| Ok(sum + prior?))?, exact))
        };
        let (mut cones, mut converges) = (Cone::covering(self.ranges, &self.parameters), true);
        for _ in 0..MOST_CONES {
            let Some(cone) = cones.pop() else {
                let reason = format!(
                    "the {name} likelihood times the prior is integrable in every direction"
                );
                return converges.then_some(reason).and_then(finite);
            };
            match integrand(&cone) {
                Ok((Order(edges), exact)) => {
                    if let Some(edge) = (0..2).find(|&k| exact[k] && !edges[k].is_negative()) {
                        return infinite(explain(name, &cone, edge));
                    }
                    converges &= edges.iter().all(Dyadic::is_negative);
                }
                Err(Stop::Kink(kink)) => cones.extend(cone.split(&kink)),
                Err(Stop::Unknown) => return None,
            }
        }
        None
    }
}

fn explain(name: &str, cone: &Cone, edge: usize) -> String {
    let variables = cone.ranges.data.graph().variables;
    let moving = cone.coordinates.iter().filter(|(_, order)| !order.0[edge].is_zero());
    let limit = |(id, order): &(VariableId, Order)| {
        let limit = cone.limits(*id)[usize::from(order.0[edge].is_positive())];
        format!("`{}` → {limit}", variables[*id].name)
    };
    let limits: Vec<_> = moving.map(limit).collect();
    let together = if limits.len() > 1 { " together" } else { "" };
    format!(
        "the integral diverges as {}{together}: with these data the {name} likelihood does not fall \
         fast enough there to make up for the prior. Use a proper prior with a light tail, such as \
         LogNormal or Gamma",
        list(limits.into_iter())
    )
}
