//! One page about a fit, which needs no script and no network.

mod gallery;

use std::path::Path;

use crate::output::replace_file;
use crate::plot::escaped;
use crate::predict::Replicates;
use crate::summary::{HEADINGS, Line, Precision, Screen};
use crate::typed::Generative;
use crate::words::counted;
use crate::{Error, Evidence, Fit, Grade, Posterior, Row, Summary};

const STYLE: &str = include_str!("style.css");
/// A variable with more rows than this is folded away.
const OPEN_ROWS: usize = 20;

impl<D: Generative> Posterior<D> {
    /// An HTML page with the verdicts, the model, the plan, the summary and plots.
    ///
    /// A variable of over 1,000 elements is screened in one pass. The page lists and diagnoses 300
    /// of them that are evenly spaced, and up to 100 that look worst.
    pub fn report(&self) -> String {
        let replicates = self.replicate(self.settings.seed).and_then(|own| own.replicates());
        self.page(D::DOCUMENTATION.html, replicates)
    }

    /// Writes the [`report`](Self::report) to a file.
    pub fn write_report(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), |out| out.write_all(self.report().as_bytes()))
    }
}

impl Fit {
    fn page(&self, model: &str, replicates: Result<Vec<Replicates>, Error>) -> String {
        let screen = Screen::of(self, 0..self.dataset.width());
        let summary = self.screened_summary(&screen);
        let steps: String =
            self.plan.steps().iter().map(|step| format!("<li>{}</li>\n", escaped(step))).collect();
        let seconds = self.elapsed.as_secs_f64();
        let run = format!(
            "Seed {}. Fitted in {} s.",
            self.settings.seed,
            Precision::of(seconds, 2).show(seconds)
        );
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>Report of a fit</title>\n<style>\n{STYLE}</style>\n<h1>Report of a fit</h1>\n\
             <p class=\"aside\">{run}</p>\n{}{}{model}<h2>Plan</h2>\n<ol>\n{}</ol>\n<h2>Summary</h2>\n{}{}</html>\n",
            health(&summary),
            self.evidence_card(),
            as_code(&steps),
            tables(&summary),
            self.gallery(&summary, &screen, replicates),
        )
    }

    fn evidence_card(&self) -> String {
        let is_proved =
            (self.verdict.evidence(), self.verdict.grade()) == (Evidence::Finite, Grade::Proved);
        let heading =
            if is_proved { "The posterior exists" } else { "The posterior is not proved to exist" };
        let words = self.verdict.to_string();
        let sentence = format!("T{}.", words.trim_start_matches('t').trim_end_matches('.'));
        card(is_proved, heading, &format!("<p>{}</p>", as_code(&escaped(&sentence))))
    }
}

fn card(is_good: bool, heading: &str, body: &str) -> String {
    format!(
        "<section class=\"verdict {}\"><h2>{heading}</h2>{body}</section>\n",
        if is_good { "good" } else { "bad" }
    )
}

/// Our messages put a model's names, which are identifiers, between backticks.
fn as_code(markup: &str) -> String {
    let mut rest = markup;
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('`') {
        let is_name = |name: &str| name.chars().all(|own| own.is_alphanumeric() || own == '_');
        text += before;
        (rest, text) = match after.split_once('`').filter(|(name, _)| is_name(name)) {
            Some((name, after)) => (after, text + "<code>" + name + "</code>"),
            None => (after, text + "`"),
        };
    }
    text + rest
}

fn health(summary: &Summary) -> String {
    let health = summary.health();
    let mut body = match health.problems() {
        [] => format!("<p>{} passed every check.</p>", health.run()),
        problems => {
            let items: String = problems
                .iter()
                .map(|own| format!("<li>{}</li>", as_code(&escaped(&own.to_string()))))
                .collect();
            format!("<p>From {}:</p><ul>{items}</ul>", health.run())
        }
    };
    for (name, rows, all) in summary.sections().filter(|(_, rows, all)| rows.len() < *all) {
        body += &format!(
            "<p class=\"aside\">All {all} elements of <code>{name}</code> were screened. R-hat and ESS are of {}, \
             among them those that looked worst.</p>",
            rows.len()
        );
    }
    card(
        health.is_healthy(),
        if health.is_healthy() { "Healthy" } else { "Do not rely on this fit" },
        &body,
    )
}

fn tables(summary: &Summary) -> String {
    let (small, large): (Vec<_>, Vec<_>) =
        summary.sections().partition(|&(.., all)| all <= OPEN_ROWS);
    let open = (!small.is_empty()).then(|| table(small.iter().flat_map(|&(_, rows, _)| rows)));
    let folded = large.into_iter().map(|(name, rows, all)| {
        let part = if rows.len() < all { format!("{} of ", rows.len()) } else { String::new() };
        format!(
            "<details><summary><code>{name}</code>: {part}{}</summary>{}</details>\n",
            counted(all, "row"),
            table(rows.iter())
        )
    });
    open.into_iter()
        .chain(folded)
        .chain(summary.gaps().map(|words| format!("<p>{words}</p>\n")))
        .collect()
}

fn table<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let line = |row: &Row| {
        let Line { cells, remark, .. } = Line::of(row);
        let remark =
            if remark.is_empty() { String::new() } else { format!(" ({})", remark.trim()) };
        format!("<tr><td>{}{remark}<td>{}\n", escaped(row.name()), cells.join("<td>"))
    };
    format!(
        "<div class=\"scroll\"><table class=\"figures\">\n<tr><th><th>{}\n{}</table></div>\n",
        HEADINGS.join("<th>"),
        rows.map(line).collect::<String>()
    )
}
