//! A Gamma variable θ that is a factor of its observations' rates.
//!
//! A row whose rate is θm has a density proportional to (θm)^s exp(−θmw). For a Poisson count y,
//! s = y and w = 1. For an amount y, s is the shape and w = y; if it is censored, s = 0.

use super::parts::{gamma_rate, gamma_shapes, known, log_factorials, log_power, rising};
use super::totals::Totals;
use super::{Conjugate, reads};
use crate::data::Dataset;
use crate::density::{Input, Operand};
use crate::distributions::{Exponential, Form, Gamma, Poisson};
use crate::graph::{Binary, Family, Graph, Node, NodeId, Role, VariableId};

#[derive(Clone, Copy)]
enum Likelihood {
    Poisson,
    Exponential,
    Survival,
    Gamma,
}

impl Likelihood {
    fn of(family: Family) -> Option<Self> {
        match family.form() {
            Form::RightCensored(base) if base.is::<Exponential>() => Some(Self::Survival),
            _ if family.is::<Poisson>() => Some(Self::Poisson),
            _ if family.is::<Exponential>() => Some(Self::Exponential),
            _ => family.is::<Gamma>().then_some(Self::Gamma),
        }
    }
}

impl Conjugate {
    pub(super) fn collapse_gamma(&mut self, dataset: &Dataset, slots: &mut usize) -> Option<()> {
        self.is_worth_collapsing(dataset).then_some(())?;
        let groups = self.slots.len();
        let mut sums = [Totals::new(groups), Totals::new(groups)];
        for observation in self.observations.clone() {
            self.absorb_rates(dataset, observation, &mut sums)?;
        }
        let [count, exposure] = sums.map(|sum| sum.finish(slots, &mut self.totals));
        let mut prior = self.prior(dataset);
        let (rate, shape) = (prior.pop()?, prior.pop().unwrap_or(Input::Fixed(1.0).into()));
        self.add(rising(shape.clone(), count.clone(), groups));
        self.add(gamma_rate(shape.clone(), rate.clone(), exposure.clone(), count.clone(), groups));
        self.posterior = vec![[shape, count], [rate, exposure]];
        Some(())
    }

    /// The other parameters of its observations must leave the Gaussian block, so they may not
    /// outnumber it.
    fn is_worth_collapsing(&self, dataset: &Dataset) -> bool {
        let graph = dataset.graph();
        let formulas: Vec<_> =
            self.observations.iter().flat_map(|&id| graph.variables[id].formulas()).collect();
        let is_read = |&id: &VariableId| formulas.iter().any(|formula| reads(graph, formula, id));
        let others = (0..graph.variables.len()).filter(|&id| id != self.variable).filter(is_read);
        others.map(|id| dataset.slots(id).len()).sum::<usize>() <= self.slots.len()
    }

    /// Adds an observation's s and mw to their groups, and the rest of its density to the marginal.
    fn absorb_rates(
        &mut self,
        dataset: &Dataset,
        id: VariableId,
        [count, exposure]: &mut [Totals; 2],
    ) -> Option<()> {
        let (graph, variable) = (dataset.graph(), &dataset.graph().variables[id]);
        let Role::Observed(column, law) = &variable.role else { return None };
        let (likelihood, (rate, others)) =
            (Likelihood::of(law.family)?, law.arguments.split_last()?);
        if !is_multiple(graph, rate.node, self.variable)
            || others.iter().any(|own| reads(graph, own, self.variable))
        {
            return None;
        }
        let (groups, y) = (self.groups(dataset, id, rate)?, dataset.column(*column));
        let (rows, bind) = (y.len(), |formula| Operand::bind(dataset, variable.shape, formula));
        let (power, weights): (Operand, _) = match likelihood {
            Likelihood::Poisson => {
                self.add(log_factorials(y).negated());
                (known(y), Input::Fixed(1.0))
            }
            Likelihood::Exponential => (Input::Fixed(1.0).into(), Input::data(y)),
            Likelihood::Survival => (Input::Fixed(0.0).into(), Input::data(y)),
            Likelihood::Gamma => {
                y.iter().all(|&amount| amount > 0.0).then_some(())?;
                self.add(gamma_shapes(bind(&others[0]), y));
                (bind(&others[0]), Input::data(y))
            }
        };
        let multiplier = bind(rate).at_one(&self.slots, rows);
        let counts = |&row: &u32| !power.is_known() || power.inputs[0].at(row as usize, &[]) != 0.0;
        let counted: Vec<u32> = (0..rows as u32).filter(counts).collect();
        if !counted.is_empty() {
            self.add(log_power(multiplier.pick(&counted), power.pick(&counted), counted.len()));
        }
        count.add(power, Input::Fixed(1.0), &groups)?;
        exposure.add(multiplier, weights, &groups)
    }
}

/// Whether `node` is a read of `variable` times something that does not read it.
fn is_multiple(graph: &Graph, node: NodeId, variable: VariableId) -> bool {
    let is_it =
        |node: NodeId| matches!(graph.nodes[node], Node::Latent(read, _) if read == variable);
    let is_free = |node| !graph.subtree(node).into_iter().any(is_it);
    match graph.nodes[node] {
        Node::Binary(Binary::Mul | Binary::Div, a, b) if is_free(b) => {
            is_multiple(graph, a, variable)
        }
        Node::Binary(Binary::Mul, a, b) if is_free(a) => is_multiple(graph, b, variable),
        _ => is_it(node),
    }
}
