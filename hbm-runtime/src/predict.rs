//! Predictions: a kernel, run once on each draw of a posterior.

use crate::data::Dataset;
use crate::typed::{Packed, Parameters, Part, Source};
use crate::{Error, Follows, Kernel, Posterior, stream};

impl<D: Parameters> Posterior<D> {
    /// More data from known groups: one draw from `kernel` for each posterior draw, given that
    /// draw's hyperparameters and its parameters for `groups`.
    ///
    /// `groups` has a [`Member`](crate::Member) for each member struct in the kernel's source: `()`
    /// for none, a member for one, and a tuple for more. Predictions that should be independent
    /// given a draw need different seeds.
    pub fn predict<K: Kernel<Source: Source<D>>>(
        &self,
        groups: <K::Source as Source<D>>::Groups,
        kernel: &K,
        seed: u64,
    ) -> Result<Vec<K::Target>, Error> {
        let mut rng = stream(seed);
        self.sources(groups)?.map(|source| kernel.sample(&source, &mut rng)).collect()
    }

    /// A brand-new group: for each posterior draw of the hyperparameters, fresh parameters from
    /// `prior`, and then data from `likelihood`. Rows of a [`Product`](crate::Product) of
    /// likelihoods share the group's parameters.
    #[allow(clippy::type_complexity)]
    pub fn predict_new<G, K>(
        &self,
        prior: &G,
        likelihood: &K,
        seed: u64,
    ) -> Result<Vec<(G::Target, K::Target)>, Error>
    where
        G: Kernel<Source: Source<D, Groups = ()>>,
        K: Kernel<Source: Follows<G::Source, G::Target>>,
    {
        self.predict((), &prior.then(likelihood), seed)
    }

    /// Each draw's hyperparameters and its parameters for `groups`, as a kernel's source.
    pub fn sources<S: Source<D>>(
        &self,
        groups: S::Groups,
    ) -> Result<impl ExactSizeIterator<Item = S>, Error> {
        let (dataset, mut numbers) = (&*self.dataset, Vec::new());
        groups.put(&mut numbers);
        let rows = locate(dataset, S::PARTS, &numbers)?;
        Ok((0..self.draw_count()).map(move |draw| {
            let (chain, offset) = self.find_draw(draw);
            numbers.clear();
            for (part, &row) in S::PARTS.iter().zip(&rows) {
                part.read(dataset, &chain[offset..], row, &mut numbers);
            }
            S::unpack(&numbers)
        }))
    }
}

/// The row of each part, given the position of a member of each of their plates.
fn locate(dataset: &Dataset, parts: &[Part], positions: &[f64]) -> Result<Vec<usize>, Error> {
    let mut positions = positions.iter();
    let mut descend = |row, &plate: &usize| {
        let (position, mut rows) =
            (f64::take(&mut positions) as usize, dataset.rows_under(plate, row));
        let (name, size) = (dataset.graph().plates[plate].name, rows.len());
        rows.nth(position).ok_or_else(|| {
            Error::Mismatch(format!(
                "`{name}` has {size} members here, so none is at position {position}"
            ))
        })
    };
    parts.iter().map(|part| part.shape.iter().try_fold(0, &mut descend)).collect()
}
