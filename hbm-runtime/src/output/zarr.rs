//! ArviZ's groups in an uncompressed Zarr store of version 2, which its old and new versions both read.

use std::fs;
use std::io;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::arrays::{Dimension, Names};
use super::replace::{replace_folder, write_synced};
use crate::density::Likelihood;
use crate::fit::Transition;
use crate::graph::Role;
use crate::{Error, Fit, Label};

const LIBRARY: &str = "hbm-runtime";
/// A chunk has whole draws, and about this many values.
const CHUNK_VALUES: usize = 1 << 21;

/// A sampler's statistic under ArviZ's name, with its type.
type Statistic = (&'static str, &'static str, fn(&Transition) -> Vec<u8>);

const STATISTICS: [Statistic; 8] = [
    ("lp", "<f8", |own| own.log_density.to_le_bytes().into()),
    ("acceptance_rate", "<f8", |own| own.acceptance.to_le_bytes().into()),
    ("step_size", "<f8", |own| own.step_size.to_le_bytes().into()),
    ("tree_depth", "<i8", |own| i64::from(own.depth).to_le_bytes().into()),
    ("n_steps", "<i8", |own| i64::from(own.evaluations).to_le_bytes().into()),
    ("diverging", "|b1", |own| vec![own.divergent.into()]),
    ("reached_max_treedepth", "|b1", |own| vec![own.saturated.into()]),
    ("energy", "<f8", |own| own.energy.to_le_bytes().into()),
];

impl Fit {
    /// Writes the folder `path` for `arviz.from_zarr`: the posterior, the sampler's statistics, the log
    /// likelihood and the observed data. It replaces only a store that this crate wrote.
    pub fn write_zarr(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let is_ours = |folder: &Path| {
            fs::read_to_string(folder.join(".zattrs")).is_ok_and(|text| text.contains(LIBRARY))
        };
        replace_folder(path.as_ref(), is_ours, |root| {
            let mut store = Store { fit: self, root, metadata: Map::new(), names: Names::new() };
            store.write_all()?;
            let all = json!({"zarr_consolidated_format": 1, "metadata": store.metadata});
            write_synced(&root.join(".zmetadata"), |out| write!(out, "{all}"))
        })
    }
}

struct Store<'a> {
    fit: &'a Fit,
    root: &'a Path,
    /// Every JSON file so far, by its path.
    metadata: Map<String, Value>,
    names: Names,
}

impl Store<'_> {
    fn write_all(&mut self) -> io::Result<()> {
        let (fit, dataset) = (self.fit, &*self.fit.dataset);
        for group in ["", "posterior/", "sample_stats/", "log_likelihood/", "observed_data/"] {
            self.describe(group, ".zgroup", json!({"zarr_format": 2}))?;
            let attributes = json!({
                "inference_library": LIBRARY,
                "inference_library_version": env!("CARGO_PKG_VERSION"),
                "evidence": fit.verdict.to_string(),
                "is_complete": u8::from(fit.is_complete),
            });
            self.describe(group, ".zattrs", attributes)?;
        }
        let (reported, likelihood) = (dataset.reported(), Likelihood::new(dataset));
        let mut claimed = Vec::new();
        for variable in dataset.graph().variables {
            if claimed.iter().all(|&(name, _)| name != variable.name) {
                claimed.push((variable.name, self.names.claim(variable.name)));
            }
        }
        let name_of =
            |name: &str| claimed.iter().find(|own| own.0 == name).map_or("", |own| &own.1);
        for own in &reported {
            let rows: Vec<_> = own.elements.iter().map(|element| element.row).collect();
            let dimensions =
                self.names.dimensions(dataset, own.shape, &rows, format!("{}_element", own.name));
            self.write_draws(("posterior", name_of(own.name)), "<f8", &dimensions, |draw, out| {
                let values = fit.draw(draw);
                out.extend(
                    own.elements.iter().flat_map(|element| values[element.slot].to_le_bytes()),
                );
            })?;
        }
        let transitions: Vec<_> = fit.chains.iter().flat_map(|chain| &chain.transitions).collect();
        for (name, kind, bytes) in STATISTICS {
            self.write_draws(("sample_stats", name), kind, &[], |draw, out| {
                out.extend(bytes(transitions[draw]))
            })?;
        }
        let variable = |&position: &usize| &dataset.graph().variables[likelihood.rows(position).0];
        let positions = Vec::from_iter(0..likelihood.len());
        for own in positions.chunk_by(|a, b| variable(a).name == variable(b).name) {
            self.write_observations(name_of(variable(&own[0]).name), &likelihood, own)?;
        }
        Ok(())
    }

    /// One statement's observations that are not missing, and their log likelihoods.
    fn write_observations(
        &mut self,
        name: &str,
        likelihood: &Likelihood,
        positions: &[usize],
    ) -> io::Result<()> {
        let (fit, dataset) = (self.fit, &*self.fit.dataset);
        let (mut shape, mut is_vector, mut rows, mut values) =
            (&[][..], false, Vec::new(), Vec::new());
        for (id, own) in positions.iter().map(|&position| likelihood.rows(position)) {
            let variable = &dataset.graph().variables[id];
            let (Role::Observed(column, _) | Role::ObservedVector(column, _)) = variable.role
            else {
                continue;
            };
            let (whole, row) = dataset.unsplit(variable.shape, own.start);
            (shape, is_vector) = (whole, matches!(variable.role, Role::ObservedVector(..)));
            rows.push(row / own.len());
            values.extend(dataset.column(column)[own].iter().flat_map(|value| value.to_le_bytes()));
        }
        let (outer, along) = shape.split_at(shape.len() - usize::from(is_vector));
        let mut dimensions = self.names.dimensions(dataset, outer, &rows, format!("{name}_row"));
        let picked = likelihood.pick(positions);
        let (mut scratch, mut logs) = (picked.scratch(), vec![0.0; positions.len()]);
        self.write_draws(("log_likelihood", name), "<f8", &dimensions, |draw, out| {
            picked.evaluate(&fit.draw(draw), &mut scratch, |rows, own| {
                rows.iter().zip(own).for_each(|(&row, log)| logs[row] = log.max(f64::NEG_INFINITY));
            });
            out.extend(logs.iter().flat_map(|log| log.to_le_bytes()));
        })?;
        let whole_vector = Vec::from_iter(0..dataset.rows(along));
        dimensions.extend(self.names.dimensions(dataset, along, &whole_vector, String::new()));
        self.write_coordinates("observed_data", &dimensions)?;
        self.write_whole(("observed_data", name), "<f8", &dimensions, &values)
    }

    fn describe(&mut self, folder: &str, file: &str, value: Value) -> io::Result<()> {
        fs::create_dir_all(self.root.join(folder))?;
        write_synced(&self.root.join(folder).join(file), |out| write!(out, "{value}"))?;
        self.metadata.insert(format!("{folder}{file}"), value);
        Ok(())
    }

    fn declare(
        &mut self,
        folder: &str,
        kind: &str,
        dimensions: &[&Dimension],
        chunks: &[usize],
    ) -> io::Result<()> {
        let shape: Vec<_> = dimensions.iter().map(|own| own.labels.len()).collect();
        let array = json!({
            "zarr_format": 2, "shape": shape, "chunks": chunks, "dtype": kind, "order": "C",
            "compressor": null, "filters": null, "fill_value": null,
        });
        self.describe(folder, ".zarray", array)?;
        let names: Vec<_> = dimensions.iter().map(|own| &own.name).collect();
        self.describe(folder, ".zattrs", json!({"_ARRAY_DIMENSIONS": names}))
    }

    /// An array of one chunk.
    fn write_whole(
        &mut self,
        (group, name): (&str, &str),
        kind: &str,
        dimensions: &[Dimension],
        bytes: &[u8],
    ) -> io::Result<()> {
        let (folder, shape) = (
            format!("{group}/{name}/"),
            Vec::from_iter(dimensions.iter().map(|own| own.labels.len())),
        );
        self.declare(&folder, kind, &Vec::from_iter(dimensions), &shape)?;
        let key = vec!["0"; shape.len().max(1)].join(".");
        write_synced(&self.root.join(folder).join(key), |out| out.write_all(bytes))
    }

    fn write_coordinates(&mut self, group: &str, dimensions: &[Dimension]) -> io::Result<()> {
        for dimension in dimensions {
            if !self.metadata.contains_key(&format!("{group}/{}/.zarray", dimension.name)) {
                let (kind, bytes) = encode(&dimension.labels);
                self.write_whole(
                    (group, &dimension.name),
                    &kind,
                    std::slice::from_ref(dimension),
                    &bytes,
                )?;
            }
        }
        Ok(())
    }

    /// An array along chains, draws and `dimensions`. `bytes_of` adds one draw's part.
    fn write_draws(
        &mut self,
        (group, name): (&str, &str),
        kind: &str,
        dimensions: &[Dimension],
        mut bytes_of: impl FnMut(usize, &mut Vec<u8>),
    ) -> io::Result<()> {
        let (chains, length) = (self.fit.chains.len(), self.fit.chain_length());
        let numbered = |(name, count): (&str, usize)| Dimension {
            name: name.to_owned(),
            labels: (0..count).map(Label::from).collect(),
        };
        let outer = [("chain", chains), ("draw", length)].map(numbered);
        self.write_coordinates(group, &outer)?;
        self.write_coordinates(group, dimensions)?;
        let sizes = || dimensions.iter().map(|own| own.labels.len());
        let pieces = (length * sizes().product::<usize>()).div_ceil(CHUNK_VALUES).clamp(1, length);
        let (folder, step) = (format!("{group}/{name}/"), length.div_ceil(pieces));
        let chunks: Vec<_> = [1, step].into_iter().chain(sizes()).collect();
        self.declare(&folder, kind, &Vec::from_iter(outer.iter().chain(dimensions)), &chunks)?;
        let mut bytes = Vec::new();
        for (chain, start) in
            (0..chains).flat_map(|chain| (0..length).step_by(step).map(move |start| (chain, start)))
        {
            bytes.clear();
            // The last chunk is as long as the others, and readers ignore its padding.
            (start..start + step)
                .for_each(|draw| bytes_of(chain * length + draw.min(length - 1), &mut bytes));
            let key = format!("{chain}.{}{}", start / step, ".0".repeat(dimensions.len()));
            write_synced(&self.root.join(&folder).join(key), |out| out.write_all(&bytes))?;
        }
        Ok(())
    }
}

/// Labels as integers if all are, and else as text in UTF-32 of one width.
fn encode(labels: &[Label]) -> (String, Vec<u8>) {
    if let Some(integers) = labels.iter().map(Label::integer).collect::<Option<Vec<_>>>() {
        return ("<i8".to_owned(), integers.into_iter().flat_map(i64::to_le_bytes).collect());
    }
    let width = labels.iter().map(|label| label.text().chars().count()).max().unwrap_or(1);
    let mut bytes = Vec::new();
    for label in labels {
        let text = label.text();
        let padded = text.chars().map(u32::from).chain(std::iter::repeat(0)).take(width);
        bytes.extend(padded.flat_map(u32::to_le_bytes));
    }
    (format!("<U{width}"), bytes)
}
