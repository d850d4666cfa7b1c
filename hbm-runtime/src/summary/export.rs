//! The summary as CSV, Markdown and JSON.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::table::{HEADINGS, Line};
use super::{Row, Summary, Variable};
use crate::output::replace_file;
use crate::{Error, Label};

const FIGURES: [&str; 9] =
    ["mean", "sd", "mcse", "q5", "median", "q95", "r_hat", "ess_bulk", "ess_tail"];

impl Row {
    fn figures(&self) -> [f64; FIGURES.len()] {
        [
            self.mean,
            self.sd,
            self.mcse,
            self.q5,
            self.median,
            self.q95,
            self.r_hat,
            self.ess_bulk,
            self.ess_tail,
        ]
    }
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text.
fn inert(label: &Label) -> String {
    let is_formula =
        label.integer().is_none() && label.text().trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{label}", if is_formula { "'" } else { "" })
}

/// Text that Markdown shows as it is, on one line.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => {
            format!("\\{letter}")
        }
        _ if letter.is_control() => letter.escape_debug().to_string(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

impl Summary {
    /// The plates of a variable. One that it is on twice has `_2` the second time.
    fn plates(&self, variable: &Variable) -> Vec<String> {
        let name = |(depth, &plate): (usize, &usize)| {
            let name = self.dataset.graph().plates[plate].name;
            match variable.shape[..depth].iter().filter(|&&earlier| earlier == plate).count() {
                0 => name.to_owned(),
                repeats => format!("{name}_{}", repeats + 1),
            }
        };
        variable.shape.iter().enumerate().map(name).collect()
    }

    fn labelled<'a>(
        &'a self,
        variable: &'a Variable,
    ) -> impl Iterator<Item = (&'a Row, Vec<Label>)> {
        self.rows[variable.rows.clone()]
            .iter()
            .map(|row| (row, self.dataset.row_labels(variable.shape, row.position)))
    }

    /// Writes each row's name and variable, its label on each plate, and its figures in full.
    /// A label that a spreadsheet would take for a formula gets an apostrophe before it.
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut plates = Vec::new();
        for plate in self.variables.iter().flat_map(|variable| self.plates(variable)) {
            plates.extend((!plates.contains(&plate)).then_some(plate));
        }
        replace_file(path.as_ref(), |out| {
            // Without the byte-order mark, Excel garbles accents.
            out.write_all("\u{feff}".as_bytes())?;
            let (mut table, mut digits) = (csv::Writer::from_writer(out), zmij::Buffer::new());
            table.write_record(
                ["name", "variable"]
                    .into_iter()
                    .chain(plates.iter().map(String::as_str))
                    .chain(FIGURES),
            )?;
            for variable in &self.variables {
                let own = self.plates(variable);
                for (row, labels) in self.labelled(variable) {
                    table.write_field(&row.name)?;
                    table.write_field(variable.name)?;
                    for plate in &plates {
                        table.write_field(
                            own.iter()
                                .position(|own| own == plate)
                                .map_or(String::new(), |at| inert(&labels[at])),
                        )?;
                    }
                    for figure in row.figures() {
                        table.write_field(if figure.is_nan() {
                            ""
                        } else {
                            digits.format(figure)
                        })?;
                    }
                    table.write_record(None::<&[u8]>)?;
                }
            }
            table.flush()
        })
    }

    /// The health verdict, and then every row in a table.
    pub fn to_markdown(&self) -> String {
        let verdict: Vec<_> =
            self.health.to_string().lines().map(|line| escaped(line.trim_start())).collect();
        let mut text = format!(
            "{}\n\n| | {} |\n|---|{}",
            verdict.join("\n\n"),
            HEADINGS.join(" | "),
            "--:|".repeat(HEADINGS.len())
        );
        for row in &self.rows {
            text += &format!("\n| {} | {} |", escaped(&row.name), Line::of(row).cells.join(" | "));
        }
        text + "\n"
    }

    /// An object with `healthy`, the `verdict` in words, and `rows`. Labels are strings, and a figure
    /// that is not finite is `null`.
    pub fn to_json(&self) -> String {
        let mut rows = Vec::with_capacity(self.rows.len());
        for variable in &self.variables {
            let plates = self.plates(variable);
            for (row, labels) in self.labelled(variable) {
                let labels: Map<_, _> = plates
                    .iter()
                    .cloned()
                    .zip(labels.iter().map(|label| label.to_string().into()))
                    .collect();
                let mut entry =
                    json!({"name": row.name, "variable": variable.name, "labels": labels});
                FIGURES
                    .into_iter()
                    .zip(row.figures())
                    .for_each(|(name, figure)| entry[name] = Value::from(figure));
                rows.push(entry.to_string());
            }
        }
        let (healthy, verdict) = (self.health.is_healthy(), Value::from(self.health.to_string()));
        format!(
            "{{\"healthy\":{healthy},\"verdict\":{verdict},\"rows\":[\n{}\n]}}\n",
            rows.join(",\n")
        )
    }
}
