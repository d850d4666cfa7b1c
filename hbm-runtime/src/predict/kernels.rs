//! Predictions: a kernel, run once on each draw of a posterior.

use std::collections::HashMap;
use std::sync::Arc;

use crate::data::Dataset;
use crate::typed::{Layout, Named, Parameters, Part, Simulated, Source};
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
        let (dataset, mut names) = (&*self.dataset, Vec::new());
        S::name(&groups, &mut names);
        let (mut layouts, mut steps) = (HashMap::new(), Vec::new());
        for named in names {
            steps.push(match named {
                Named::Length(length) => Step::Length(length),
                Named::Record(part, positions) => {
                    let layout = layouts.entry((part.shape, part.entries.as_ptr()));
                    let layout = layout.or_insert_with(|| Arc::new(part.layout(dataset)));
                    Step::Row(layout.clone(), locate(dataset, part, &positions)?)
                }
            });
        }
        let (unchanged, mut numbers) = (Simulated::new(), Vec::new());
        Ok((0..self.draw_count()).map(move |draw| {
            let (chain, offset) = self.find_draw(draw);
            numbers.clear();
            for step in &steps {
                match step {
                    Step::Length(length) => numbers.push(*length as f64),
                    Step::Row(layout, row) => {
                        layout.read(&chain[offset..], &unchanged, *row, &mut numbers)
                    }
                }
            }
            S::unpack(&numbers)
        }))
    }
}

/// How to read one piece of a source from a draw.
enum Step<'a> {
    Length(usize),
    Row(Arc<Layout<'a>>, usize),
}

/// The row of a part, given the position of a member of each of its plates.
fn locate(dataset: &Dataset, part: Part, positions: &[f64]) -> Result<usize, Error> {
    part.shape.iter().zip(positions).try_fold(0, |row, (&plate, &position)| {
        let mut rows = dataset.rows_under(plate, row);
        let (name, size) = (dataset.graph().plates[plate].name, rows.len());
        rows.nth(position as usize).ok_or_else(|| {
            Error::Mismatch(format!(
                "`{name}` has {size} members here, so none is at position {position}"
            ))
        })
    })
}
