//! Starting points. Draws from the priors put a search on the data's scale; draws near 0 save it
//! from priors so vague that their draws are absurd.

use rand::RngExt;

use crate::data::Dataset;
use crate::density::{Density, Evaluator, Term};
use crate::gaussian::Slopes;
use crate::random::Batch;
use crate::{Error, Stream};

/// Points tried before giving up.
const ATTEMPTS: usize = 300;

pub(crate) struct Starts {
    /// The prior of each variable of η, where that is proper and univariate.
    priors: Vec<Option<Term>>,
    /// Values, in order of slot, at which the data are inside their supports.
    inside: Vec<(usize, f64)>,
}

impl Starts {
    pub fn new(dataset: &Dataset, density: &Density) -> Self {
        let prior = |id| Term::of(dataset, id).filter(|term| term.family.proper);
        let priors = density.hyper.iter().map(|variable| prior(variable.variable)).collect();
        Self { priors, inside: Vec::new() }
    }

    /// Starts these slots at these values, since a draw would seldom land inside the supports.
    pub fn inside(mut self, inside: &[(usize, f64)]) -> Self {
        self.inside = inside.to_vec();
        self.inside.sort_by_key(|&(slot, _)| slot);
        self
    }

    /// A value of η, from the priors or else near 0.
    pub fn hyper(
        &self,
        evaluator: &mut Evaluator<'_>,
        from_priors: bool,
        rng: &mut Stream,
    ) -> Vec<f64> {
        let (density, workspace) = (evaluator.density, &mut evaluator.workspace);
        let mut hyper = vec![f64::NAN; density.hyper_dimension()];
        for (variable, prior) in density.hyper.iter().zip(&self.priors) {
            let own = &mut hyper[variable.coordinates.clone()];
            if let Ok(first) =
                self.inside.binary_search_by_key(&variable.slots.start, |given| given.0)
            {
                for &(slot, value) in &self.inside[first..first + variable.slots.len()] {
                    workspace.values[slot] = value;
                }
                variable.transform.unconstrain(workspace, own);
            } else if let Some(prior) = prior.as_ref().filter(|_| from_priors) {
                let mut draws = Vec::with_capacity(own.len());
                prior.for_each_row(&workspace.values, |_, _, arguments| {
                    draws.push((prior.family.draw)(arguments, rng).unwrap_or(f64::NAN));
                });
                workspace.values[variable.slots.clone()].copy_from_slice(&draws);
                variable.transform.unconstrain(workspace, own);
            }
            // Many large partial correlations would make a nearly singular matrix.
            let reach = if variable.slots.len() == own.len() {
                2.0
            } else {
                1.0 / (1.0 + own.len() as f64).sqrt()
            };
            own.iter_mut()
                .filter(|free| !free.is_finite())
                .for_each(|free| *free = rng.random_range(-reach..reach));
            variable.transform.constrain(own, workspace);
        }
        hyper
    }

    /// The best of `wanted` points (η, then z) at which the joint density is finite. z is 0 at
    /// first, then spread out in case the likelihood has walls.
    pub fn best(
        &self,
        density: &Density,
        wanted: usize,
        batch: &mut Batch,
    ) -> Result<Vec<f64>, Error> {
        let mut evaluator = Evaluator::new(density);
        let (mut best, mut found) = ((f64::NEG_INFINITY, Vec::new()), 0);
        let mut white = vec![0.0; density.block.dimension()];
        for attempt in 0..ATTEMPTS {
            let hyper = self.hyper(&mut evaluator, attempt % 2 == 0, &mut batch.stream);
            if attempt >= 2 * wanted + 8 {
                batch.normals(&mut white);
            }
            evaluator.set_hyper(&hyper);
            let log_density = evaluator.joint(&white, Slopes::None);
            if log_density > best.0 {
                best = (log_density, [&hyper[..], &white].concat());
            }
            found += usize::from(log_density.is_finite());
            if found == wanted {
                break;
            }
        }
        if found > 0 { Ok(best.1) } else { Err(Error::Start(ATTEMPTS)) }
    }
}
