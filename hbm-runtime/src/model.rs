//! A model bound to its data: what every generated `Model` dereferences to.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::data::{Dataset, Table};
use crate::density::{Density, Pointwise, sum_log_densities};
use crate::field::check_series;
use crate::graph::Graph;
use crate::monitor::{Controls, Monitor};
use crate::probe::probe;
use crate::redraw::Storage;
use crate::typed::{Parameters, Plate};
use crate::{
    Error, Evidence, Fit, Grade, Plan, Posterior, Rewrites, Settings, Unconstrained, Verdict,
    guard, plan,
};

/// A model and its checked data. `D` is the model's `Draw`.
#[derive(Debug)]
pub struct BoundModel<D> {
    dataset: Arc<Dataset>,
    binding_time: Duration,
    verdict: OnceLock<Verdict>,
    pointwise: OnceLock<Pointwise>,
    plain: OnceLock<Density>,
    draws: PhantomData<fn() -> D>,
}

impl<D: Parameters> BoundModel<D> {
    #[doc(hidden)]
    pub fn new(graph: &'static Graph, table: impl FnOnce() -> Table) -> Result<Self, Error> {
        let start = Instant::now();
        let dataset = Dataset::bind(graph, table())?;
        check_series(&dataset)?;
        Ok(Self { binding_time: start.elapsed(), ..Self::of_bound(Arc::new(dataset)) })
    }

    pub(crate) fn of_bound(dataset: Arc<Dataset>) -> Self {
        let (binding_time, verdict, pointwise, plain, draws) = Default::default();
        Self { dataset, binding_time, verdict, pointwise, plain, draws }
    }

    #[doc(hidden)]
    pub fn dataset(&self) -> &Arc<Dataset> {
        &self.dataset
    }

    /// The draw with these latent values, and the derived ones that follow from them.
    pub(crate) fn complete(&self, mut values: Vec<f64>) -> D {
        self.pointwise().derive(&mut values);
        D::from_values(&self.dataset, &Arc::new(values), 0)
    }

    fn pointwise(&self) -> &Pointwise {
        self.pointwise.get_or_init(|| Pointwise::new(&self.dataset))
    }

    /// Whether a posterior exists, and why. It never samples.
    pub fn guard(&self) -> Verdict {
        self.verdict
            .get_or_init(|| guard::judge(&self.dataset, |open| probe(&self.dataset, open)))
            .clone()
    }

    fn admit(&self, settings: &Settings) -> Result<Verdict, Error> {
        let verdict = self.guard();
        if verdict.evidence() == Evidence::Finite {
            Ok(verdict)
        } else if settings.assume_finite && verdict.grade() != Grade::Proved {
            Ok(verdict.overridden())
        } else {
            Err(Error::Refused(verdict))
        }
    }

    /// How [`fit`](Self::fit) would sample. This runs the guard and the warm-up.
    pub fn plan(&self) -> Result<Plan, Error> {
        Ok(self.fit_with(&Settings::default().chains(1).draws(1))?.plan().clone())
    }

    /// Draws from the posterior with the default settings.
    pub fn fit(&self) -> Result<Posterior<D>, Error> {
        self.fit_with(&Settings::default())
    }

    /// Draws from the posterior, or refuses unless the guard finds that it exists.
    pub fn fit_with(&self, settings: &Settings) -> Result<Posterior<D>, Error> {
        let start = Instant::now();
        settings.check()?;
        let verdict = self.admit(settings)?;
        let (dataset, monitor) = (&*self.dataset, Monitor::start(&settings.controls, start));
        let plan::Outcome { chains, stored, plan, weight_tail, is_complete } =
            settings.in_pool(|| plan::sample(dataset, settings, &verdict.inside, &monitor))?;
        drop(monitor);
        // A limit or a flag is for one call, and must not stop what is done with the fit.
        let controls = Controls { quiet: settings.controls.quiet, ..Controls::default() };
        let (dataset, settings) = (self.dataset.clone(), Settings { controls, ..settings.clone() });
        let elapsed = self.binding_time + start.elapsed();
        Ok(Posterior::new(Fit {
            dataset,
            chains,
            storage: Storage::new(stored),
            plan,
            verdict,
            settings,
            weight_tail,
            elapsed,
            ancestry: None,
            is_complete,
        }))
    }

    /// The log prior density of a draw's parameters, with every constant and any `factor`.
    /// Like the other densities, it fails if the draw's plates are not this data's.
    pub fn log_prior(&self, draw: &D) -> Result<f64, Error> {
        Ok(self.pointwise().log_prior(&draw.to_values(&self.dataset)?))
    }

    /// The log density of the observations given a draw, with every constant.
    pub fn log_likelihood(&self, draw: &D) -> Result<f64, Error> {
        let values = draw.to_values(&self.dataset)?;
        Ok(self.pointwise().log_likelihood(&values))
    }

    /// The log likelihood of each member of plate `P`, in level order: of the observations that
    /// are on the plate, or that read a variable on it. One that reads two members counts for both.
    pub fn log_likelihood_by<P: Plate>(&self, draw: &D) -> Result<Vec<f64>, Error> {
        let values = draw.to_values(&self.dataset)?;
        Ok(self.pointwise().log_likelihood_by(&self.dataset, P::ID, &values))
    }

    /// The log prior plus the log likelihood.
    pub fn log_joint(&self, draw: &D) -> Result<f64, Error> {
        Ok(sum_log_densities([self.log_prior(draw)?, self.log_likelihood(draw)?]))
    }

    /// The joint density on unconstrained space, with its gradient, for an outside sampler.
    pub fn unconstrained(&self) -> Unconstrained<'_, D> {
        let rewrites = Rewrites { merge_rows: true, ..Rewrites::all(false) };
        Unconstrained::new(self, self.plain.get_or_init(|| Density::new(&self.dataset, rewrites)))
    }

    /// Lends the density that the samplers see under `settings`, for tests and benchmarks.
    #[doc(hidden)]
    pub fn with_rewritten<T>(
        &self,
        settings: &Settings,
        inspect: impl FnOnce(Unconstrained<'_, D>) -> T,
    ) -> Result<T, Error> {
        Ok(inspect(Unconstrained::new(self, &plan::prepared_density(&self.dataset, settings)?)))
    }
}
