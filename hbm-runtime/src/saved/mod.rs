//! Saves a fit with its data, and loads it again.

mod format;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use self::format::{Contents, Header, STATISTICS};
use crate::data::{Dataset, Table, field_from_json, field_to_json, fields};
use crate::density::Pointwise;
use crate::fit::Chain;
use crate::graph::{Law, Role};
use crate::output::replace_file;
use crate::redraw::Storage;
use crate::sampler::Stored;
use crate::typed::Generative;
use crate::{BoundModel, Error, Fit, Posterior};

/// The draws whose densities are saved, to notice a change that the model's text does not show.
const WITNESSES: usize = 4;

impl<D: Generative> Posterior<D> {
    /// Saves the draws, the data, the settings, the plan and the verdict in one file. An older file is
    /// replaced only once the new one is on disk.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.require_own_data("saved")?;
        let (reported, data) =
            (self.dataset.reported(), Value::Object(data_of(&self.dataset)).to_string());
        let (positions, mut start) = (self.positions_by_place(), 0);
        let stretches = positions.chunk_by(|a, b| a.is_some() == b.is_some()).filter_map(|run| {
            start += run.len();
            run[0].is_none().then(|| start - run.len()..start)
        });
        let header = Header {
            redrawn: stretches.collect(),
            generator: concat!("hbm-runtime ", env!("CARGO_PKG_VERSION")).to_owned(),
            model: D::SOURCE.to_owned(),
            data_fingerprint: format::fingerprint(&data),
            log_densities: self.witnesses(),
            variables: reported
                .iter()
                .map(|own| (own.name.to_owned(), own.elements.len()))
                .collect(),
            chains: self.chains.len(),
            draws: self.chain_length(),
            settings: self.settings.clone(),
            verdict: self.verdict.clone(),
            plan: self.plan.clone(),
            // JSON has no infinity.
            weight_tail: self.weight_tail.map(|k| k.min(f64::MAX)),
            elapsed: self.elapsed,
            is_complete: self.is_complete,
        };
        let transitions = self.chains.iter().flat_map(|chain| &chain.transitions);
        let numbers = transitions.enumerate().flat_map(|(draw, transition)| {
            let values = self.stored_draw(draw);
            format::statistics(transition)
                .into_iter()
                .chain(positions.iter().flatten().map(|&at| values[at]))
        });
        replace_file(path.as_ref(), |out| format::write(out, &header, &data, numbers))
    }

    /// Opens a saved fit of this model, with the data that it holds: `Posterior::<Draw>::load(path)`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        let fit = bytes.and_then(|bytes| Fit::of_contents::<D>(format::read(&bytes)?));
        fit.map(Self::new).map_err(|reason| Error::Load { path: path.to_owned(), reason })
    }
}

impl<D: Generative> BoundModel<D> {
    /// Opens a saved fit, which must be of this model and this data.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Posterior<D>, Error> {
        let posterior = Posterior::load(&path)?;
        let (own, saved) = (data_of(self.dataset()), data_of(&posterior.dataset));
        let Some((name, _)) = own.iter().find(|(name, value)| saved.get(*name) != Some(value))
        else {
            return Ok(posterior);
        };
        let reason = format!("it was fitted to other data: `{name}` differs");
        Err(Error::Load { path: path.as_ref().to_owned(), reason })
    }
}

fn data_of(dataset: &Dataset) -> Map<String, Value> {
    let field = |column: usize| {
        (dataset.graph().columns[column].name.to_owned(), field_to_json(dataset, column))
    };
    fields(dataset.graph()).map(field).collect()
}

fn bind<D: Generative>(data: &Map<String, Value>) -> Result<Dataset, Error> {
    let graph = D::graph();
    let field = |column: usize| {
        field_from_json(graph, column, data.get(graph.columns[column].name).unwrap_or_default())
    };
    Dataset::bind(graph, Table { columns: fields(graph).map(field).collect::<Result<_, _>>()? })
}

/// Where two models' texts first differ.
fn difference(saved: &str, own: &str) -> String {
    let statements =
        |text| str::split_inclusive(text, [';', '{']).map(str::trim).chain(["nothing more"]);
    let pair = statements(saved).zip(statements(own)).find(|(saved, own)| saved != own);
    let (saved, own) = pair.unwrap_or_default();
    format!("it is a fit of another model, which has `{saved}` where this one has `{own}`")
}

/// For each slot, its place among a saved draw's values.
fn places(dataset: &Dataset) -> Vec<usize> {
    let reported = dataset.reported();
    let rows =
        reported.iter().flat_map(|own| own.elements.iter().map(|element| (own.name, element.row)));
    let places: FxHashMap<_, _> = rows.zip(0..).collect();
    let variables = dataset.graph().variables.iter().enumerate();
    let rows =
        variables.flat_map(|(id, own)| (0..dataset.slots(id).len()).map(move |row| (own, row)));
    rows.map(|(own, row)| places[&(own.name, dataset.unsplit(own.shape, row).1)]).collect()
}

impl Fit {
    /// Where each of a saved draw's values is in a stored one.
    fn positions_by_place(&self) -> Vec<Option<usize>> {
        let places = places(&self.dataset);
        let mut positions = vec![None; places.iter().max().map_or(0, |last| last + 1)];
        for (slot, place) in places.into_iter().enumerate() {
            positions[place] = positions[place].or(self.storage.stored.position(slot));
        }
        positions
    }

    /// The log joint density of a few draws, with a valid constant for what is not stored. None where it is not finite.
    fn witnesses(&self) -> Vec<Option<f64>> {
        let pointwise = Pointwise::new(&self.dataset);
        let mut blank = vec![0.0; self.dataset.width()];
        for (id, variable) in self.dataset.graph().variables.iter().enumerate() {
            blank[self.dataset.slots(id)].fill(match &variable.role {
                Role::Latent(Law::Dirichlet { .. }) => 1.0 / self.dataset.vector_length(id) as f64,
                Role::Latent(Law::Scalar(law)) if law.family.discrete => 1.0,
                _ => 0.5,
            });
        }
        let draws = (0..WITNESSES).map(|k| {
            let mut draw = blank.clone();
            self.storage
                .stored
                .unpack(self.stored_draw(k * self.draw_count() / WITNESSES), &mut draw);
            draw
        });
        draws
            .map(|draw| {
                Some(pointwise.log_prior(&draw) + pointwise.log_likelihood(&draw))
                    .filter(|log| log.is_finite())
            })
            .collect()
    }

    fn of_contents<D: Generative>(
        Contents { header, data, numbers }: Contents,
    ) -> Result<Self, String> {
        if header.model != D::SOURCE {
            return Err(difference(&header.model, D::SOURCE));
        }
        let changed = |what: &str| {
            format!(
                "{what}; a constant, a function or a distribution that the model names must have changed"
            )
        };
        let dataset = bind::<D>(&data)
            .map_err(|error| changed(&format!("its data no longer suits the model ({error})")))?;
        let reported = dataset.reported();
        if !reported
            .iter()
            .map(|own| (own.name, own.elements.len()))
            .eq(header.variables.iter().map(|own| (&*own.0, own.1)))
        {
            return Err(changed("its variables are not this model's"));
        }
        header.settings.check().map_err(|error| error.to_string())?;
        let (places, width) = (places(&dataset), numbers.len() / (header.chains * header.draws));
        let mut is_saved = vec![true; reported.iter().map(|own| own.elements.len()).sum()];
        header.redrawn.iter().for_each(|own| is_saved[own.clone()].fill(false));
        let (saved, stored) = (
            Stored::of(&is_saved),
            Stored::of(&Vec::from_iter(places.iter().map(|&own| is_saved[own]))),
        );
        let places: Vec<_> = places.into_iter().filter_map(|own| saved.position(own)).collect();
        let chain = |numbers: &[[u8; 8]]| {
            let (mut values, mut transitions) =
                (Vec::with_capacity(header.draws * places.len()), Vec::new());
            for draw in numbers.chunks_exact(width) {
                transitions
                    .push(format::transition(std::array::from_fn(|k| f64::from_le_bytes(draw[k]))));
                values.extend(
                    places.iter().map(|place| f64::from_le_bytes(draw[STATISTICS + place])),
                );
            }
            Chain { values: Arc::new(values), transitions }
        };
        let chains = numbers.chunks_exact(width * header.draws).map(chain).collect();
        let Header {
            settings,
            verdict,
            plan,
            weight_tail,
            elapsed,
            is_complete,
            log_densities,
            ..
        } = header;
        let fit = Self {
            dataset: Arc::new(dataset),
            chains,
            storage: Storage::new(stored),
            plan,
            verdict,
            settings,
            weight_tail,
            elapsed,
            ancestry: None,
            is_complete,
        };
        let agree = |(own, saved): (Option<f64>, Option<f64>)| match own.zip(saved) {
            Some((own, saved)) => (own - saved).abs() <= 1e-6 + 1e-10 * saved.abs(),
            None => own == saved,
        };
        match fit.witnesses().into_iter().zip(log_densities).all(agree) && fit.can_redraw() {
            true => Ok(fit),
            false => Err(changed("its draws no longer have the densities that they had")),
        }
    }
}
