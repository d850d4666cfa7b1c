//! CmdStan's output format: one file for each chain.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use super::draws_csv::finish_line;
use super::replace::{at, replace_files};
use crate::data::{Dataset, Element};
use crate::fit::Transition;
use crate::{Error, Fit};

/// How every file starts.
const SIGNATURE: &str = "# generator = hbm-runtime";
const SAMPLER_COLUMNS: &str =
    "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";

/// Writes a fit's draws as Stan CSV. [`Fit::stan_csv`] makes one.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is written until `write_to` is called"]
pub struct StanCsv<'a> {
    fit: &'a Fit,
    total_time: Duration,
}

impl Fit {
    /// The draws as Stan CSV, as in `fit.stan_csv().write_to("draws")?`.
    pub fn stan_csv(&self) -> StanCsv<'_> {
        StanCsv { fit: self, total_time: self.elapsed }
    }
}

impl StanCsv<'_> {
    /// The time that the files report between them, in place of [`Fit::elapsed`].
    pub fn total_time(self, total_time: Duration) -> Self {
        Self { total_time, ..self }
    }

    /// Writes `chain-1.csv`, `chain-2.csv` and so on in `folder`, which is created if need be.
    ///
    /// No older file is replaced until every new one is complete. Then any further chains that an
    /// earlier fit wrote there are removed, so that the folder holds one fit.
    pub fn write_to(self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let (folder, chains) = (folder.as_ref(), self.fit.chains.len());
        let names: Vec<String> = (0..chains).map(file_name).collect();
        let columns = Columns::of(&self.fit.dataset);
        replace_files(folder, &names, &self.fit.settings, |chain, out| {
            self.write_chain(chain, &columns, out)
        })?;
        let further = (chains..).map(|chain| folder.join(file_name(chain)));
        let mut stale = further.take_while(|path| is_ours(path));
        stale.try_for_each(|path| fs::remove_file(&path).map_err(at(&path)))
    }

    pub(super) fn write_chain(
        &self,
        number: usize,
        columns: &Columns,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Fit { chains, settings, .. } = self.fit;
        let chain = &chains[number];
        writeln!(out, "{SIGNATURE} {}", env!("CARGO_PKG_VERSION"))?;
        let share = self.total_time / chains.len() as u32;
        let time = format!("{}.{:09} seconds (Total)", share.as_secs(), share.subsec_nanos());
        // Also here, as a pattern search for it is quadratic in the length of each line it passes.
        writeln!(out, "#  Elapsed Time: {time}")?;
        if !self.fit.is_complete {
            writeln!(out, "# stopped_early = 1")?;
        }
        writeln!(out, "# method = sample\n# num_samples = {}", chain.transitions.len())?;
        writeln!(out, "# num_warmup = 0\n# save_warmup = 0\n# thin = 1")?;
        writeln!(out, "# max_depth = {}\n# id = {}", settings.max_depth, number + 1)?;
        writeln!(out, "# seed = {}\n{SAMPLER_COLUMNS}{}", settings.seed, columns.names)?;
        let mut line = Vec::new();
        for (draw, transition) in chain.transitions.iter().enumerate() {
            let values = &self.fit.draw(number * chain.transitions.len() + draw);
            write_transition(&mut line, transition)?;
            finish_line(&mut line, values, &columns.slots, out)?;
        }
        writeln!(out, "#  Elapsed Time: {time}")
    }
}

fn write_transition(line: &mut Vec<u8>, transition: &Transition) -> io::Result<()> {
    let &Transition { depth, evaluations, divergent, energy, .. } = transition;
    let mut digits = zmij::Buffer::new();
    for value in [transition.log_density, transition.acceptance, transition.step_size] {
        write!(line, "{},", digits.format(value))?;
    }
    write!(line, "{depth},{evaluations},{},{}", u8::from(divergent), digits.format(energy))
}

fn file_name(chain: usize) -> String {
    format!("chain-{}.csv", chain + 1)
}

fn is_ours(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == SIGNATURE.as_bytes()
}

/// The variables' columns. As in Stan, the first index varies fastest.
pub(super) struct Columns {
    /// Each after a comma.
    names: String,
    /// Where each is in a draw.
    slots: Vec<usize>,
}

impl Columns {
    pub fn of(dataset: &Dataset) -> Self {
        let mut columns = Self { names: String::new(), slots: Vec::new() };
        for variable in dataset.reported() {
            let placed =
                |element: &Element| (dataset.positions(variable.shape, element.row), element.slot);
            let mut elements: Vec<_> = variable.elements.iter().map(placed).collect();
            elements.sort_by(|(a, _), (b, _)| a.iter().rev().cmp(b.iter().rev()));
            for (positions, slot) in elements {
                columns.names.extend([",", variable.name]);
                columns.names.extend(positions.iter().map(|position| format!(".{}", position + 1)));
                columns.slots.push(slot);
            }
        }
        columns
    }
}
