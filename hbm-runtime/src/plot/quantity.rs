//! The draws that a plot is asked for by name.

use crate::data::{Element, Reported};
use crate::diagnostics::Sorted;
use crate::graph::{Law, Role};
use crate::{Error, Fit};

/// A positive quantity is plotted by its logarithm if its 99% quantile is this many times its 1%.
const SKEWED: f64 = 100.0;

/// One element of a variable, with its draws chain by chain.
pub(crate) struct Quantity {
    pub(super) name: String,
    pub(super) draws: Vec<f64>,
}

impl Quantity {
    /// Itself, or its logarithm if that shows more of it.
    pub(super) fn spread_out(&self) -> Self {
        let ([low, high], name) = (quantiles(&self.draws, [0.01, 0.99]), &self.name);
        match self.draws.iter().all(|&draw| draw > 0.0) && high > SKEWED * low {
            true => Self {
                name: format!("log₁₀ {name}"),
                draws: self.draws.iter().map(|own| own.log10()).collect(),
            },
            false => Self { name: name.clone(), draws: self.draws.clone() },
        }
    }
}

/// Those of the finite values, or NaN if there are none.
pub(super) fn quantiles<const N: usize>(values: &[f64], probabilities: [f64; N]) -> [f64; N] {
    let finite: Vec<f64> = values.iter().copied().filter(|own| own.is_finite()).collect();
    let sorted = (!finite.is_empty()).then(|| Sorted::new(&finite));
    probabilities.map(|own| sorted.as_ref().map_or(f64::NAN, |sorted| sorted.quantile(own)))
}

/// What a plot says if it shows only some of what was named.
pub(super) fn abridgement(shown: usize, named: usize) -> String {
    if shown < named {
        format!("{shown} of {named} quantities, evenly spaced.")
    } else {
        String::new()
    }
}

impl Fit {
    /// With every draw, or if `may_thin`, with fewer where they would have to be drawn again.
    pub(crate) fn gather(&self, elements: &[&Element], may_thin: bool) -> Vec<Quantity> {
        let slots: Vec<_> = elements.iter().map(|own| own.slot).collect();
        let draws = match may_thin
            && slots.iter().any(|&slot| self.storage.stored.position(slot).is_none())
        {
            true => self.thinned_draws(),
            false => (0..self.draw_count()).collect(),
        };
        let named = elements.iter().zip(self.columns(&slots, &draws));
        named
            .map(|(element, draws)| Quantity { name: self.dataset.name_of(element), draws })
            .collect()
    }

    /// At most `most` of the elements that `names` stand for, and how many those are.
    pub(super) fn quantities(
        &self,
        names: &[&str],
        most: usize,
    ) -> Result<(Vec<Quantity>, usize), Error> {
        let reported = self.dataset.reported();
        let lists =
            names.iter().map(|name| self.named(&reported, name)).collect::<Result<Vec<_>, _>>()?;
        if !(1..=most).contains(&names.len()) {
            return Err(Error::Mismatch(format!(
                "this plot takes 1 to {most} names, but was given {}",
                names.len()
            )));
        }
        let count = |each: usize| lists.iter().map(|list| list.len().min(each)).sum::<usize>();
        let each = (1..=most).rfind(|&each| count(each) <= most).unwrap_or(1);
        let chosen = lists
            .iter()
            .flat_map(|list| crate::math::evenly_spaced(list.len(), each).map(|at| list[at]));
        Ok((self.gather(&Vec::from_iter(chosen), false), count(usize::MAX)))
    }

    fn named<'a>(&self, reported: &'a [Reported], name: &str) -> Result<Vec<&'a Element>, Error> {
        let stem = name.split_once('[').map_or(name, |(stem, _)| stem);
        let variable = Reported::find(reported, stem)?;
        if stem == name {
            return Ok(self.distinct(variable));
        }
        match variable.elements.iter().find(|element| self.dataset.name_of(element) == name) {
            Some(element) => Ok(vec![element]),
            None => Err(Error::Mismatch(format!(
                "there is no `{name}`; the first of `{stem}` is `{}`",
                self.dataset.name_of(&variable.elements[0])
            ))),
        }
    }

    /// A variable's elements, less those of a correlation matrix that are 1 or repeat others.
    pub(crate) fn distinct<'a>(&self, variable: &'a Reported) -> Vec<&'a Element> {
        let is_distinct =
            |element: &&Element| match self.dataset.graph().variables[element.variable].role {
                Role::Latent(Law::Lkj { .. }) if variable.elements.len() > 1 => {
                    self.dataset.positions(variable.shape, element.row).is_sorted_by(|i, j| i < j)
                }
                _ => true,
            };
        variable.elements.iter().filter(is_distinct).collect()
    }

    /// The draws, counted through all chains, that ended a divergent transition.
    pub(super) fn divergent_draws(&self) -> Vec<usize> {
        let transitions = self.chains.iter().flat_map(|chain| &chain.transitions);
        transitions.enumerate().filter(|(_, own)| own.divergent).map(|(draw, _)| draw).collect()
    }
}
