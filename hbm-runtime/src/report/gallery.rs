//! Chooses the plots of a report.

use crate::data::{Element, Reported};
use crate::graph::Role;
use crate::plot::{Plot, Quantity, escaped};
use crate::predict::Replicates;
use crate::summary::Screen;
use crate::unpooled::Unpooled;
use crate::{Error, Fit, Summary};

const FORESTS: usize = 8;
const DENSITIES: usize = 24;
const TRACES: usize = 6;
const PAIRS: usize = 5;

/// Plots side by side, where there is room.
fn row(plots: impl IntoIterator<Item = Plot>) -> String {
    let plots: String = plots.into_iter().map(|plot| plot.to_string()).collect();
    if plots.is_empty() { plots } else { format!("<div class=\"plots\">\n{plots}</div>\n") }
}

fn section(heading: &str, rows: String) -> String {
    if rows.is_empty() { rows } else { format!("<h2>{heading}</h2>\n{rows}") }
}

impl Fit {
    pub(super) fn gallery(
        &self,
        summary: &Summary,
        screen: &Screen,
        replicates: Result<Vec<Replicates>, Error>,
    ) -> String {
        let (graph, mut reported) = (self.dataset.graph(), self.dataset.reported());
        let statement = |own: &Reported| &graph.variables[own.elements[0].variable];
        let is_data = |own: &Reported| graph.columns.iter().any(|column| column.name == own.name);
        // Parameters come before what is derived from them.
        reported.retain(|own| !is_data(own));
        reported.sort_by_key(|own| !matches!(statement(own).role, Role::Latent(_)));
        let (shared, grouped): (Vec<_>, Vec<_>) =
            reported.iter().partition(|own| graph.is_global(statement(own)));
        let shared: Vec<&Element> = shared.iter().flat_map(|own| self.distinct(own)).collect();
        let checks = match replicates {
            Ok(all) => section("Predictive checks", row(all.iter().map(Replicates::plot))),
            Err(error) => format!(
                "<h2>Predictive checks</h2>\n<p>There are none: {}</p>\n",
                escaped(&error.to_string())
            ),
        };
        [
            section("Shared parameters", row(self.shared_densities(&shared))),
            section("Groups", self.group_plots(&grouped, screen)),
            checks,
            section("Sampling", row(self.sampling_plots(summary, &shared, &grouped))),
        ]
        .concat()
    }

    fn shared_densities(&self, shared: &[&Element]) -> Option<Plot> {
        let note = if shared.len() > DENSITIES {
            format!("The first {DENSITIES} of {}.", shared.len())
        } else {
            String::new()
        };
        (!shared.is_empty()).then(|| {
            Quantity::densities(&self.gather(&shared[..shared.len().min(DENSITIES)], true), &note)
        })
    }

    fn group_plots(&self, grouped: &[&Reported], screen: &Screen) -> String {
        let mut unpooled = Unpooled::new(self, screen);
        let plots = |own: &&Reported| {
            row([self.forest(own, screen)].into_iter().chain(self.shrinkage(
                own,
                screen,
                &mut unpooled,
            )))
        };
        let rest: Vec<_> =
            grouped.iter().skip(FORESTS).map(|own| format!("<code>{}</code>", own.name)).collect();
        let note = (!rest.is_empty())
            .then(|| format!("<p class=\"aside\">Not plotted: {}.</p>\n", rest.join(", ")));
        grouped.iter().take(FORESTS).map(plots).chain(note).collect()
    }

    /// Of the shared parameters that mix worst, and of the group that does.
    fn sampling_plots(
        &self,
        summary: &Summary,
        shared: &[&Element],
        grouped: &[&Reported],
    ) -> Vec<Plot> {
        let ess =
            |element: &Element| summary.get(&self.dataset.name_of(element)).map(|row| row.ess());
        let by_ess = |elements: &mut dyn Iterator<Item = &'_ Element>| -> Vec<Element> {
            let sampled = elements.filter(|own| self.storage.stored.position(own.slot).is_some());
            let mut known: Vec<_> =
                sampled.filter_map(|own| Some((ess(own)?.abs(), *own))).collect();
            known.sort_by(|a, b| a.0.total_cmp(&b.0));
            known.into_iter().map(|(_, own)| own).collect()
        };
        let shared = by_ess(&mut shared.iter().copied());
        let groups = by_ess(&mut grouped.iter().flat_map(|own| &own.elements));
        let worst = |most: usize| {
            let chosen = shared.iter().take(most - groups.len().min(1)).chain(groups.first());
            self.gather(&Vec::from_iter(chosen), false)
        };
        let note = "The shared parameters with the lowest ESS, and then the group with the lowest.";
        let (traces, pairs) = (worst(TRACES), worst(PAIRS));
        let traces = (!traces.is_empty())
            .then(|| self.traces(&traces, if groups.is_empty() { "" } else { note }));
        traces.into_iter().chain((pairs.len() > 1).then(|| self.pairs(&pairs, ""))).collect()
    }
}
