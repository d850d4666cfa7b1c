//! Forest and shrinkage plots: a row for each group, or for enough of them.

use super::Plot;
use super::canvas::{Anchor, BLUE, Canvas, MARGIN, ORANGE, Pen, text_width};
use super::quantity::{Quantity, quantiles};
use super::scale::{Scale, range};
use crate::data::{Element, Reported};
use crate::graph::PlateKind;
use crate::math::evenly_spaced;
use crate::summary::Screen;
use crate::unpooled::Unpooled;
use crate::{Error, Fit};

const WIDTH: f64 = 560.0;
const LABEL_ROOM: f64 = 200.0;
/// The most groups that all get a label.
const LABELLED: usize = 40;
/// Of more, this many at each end get one, and at most `BETWEEN` others get a thin line.
const EXTREMES: usize = 10;
const BETWEEN: usize = 150;
const ROW: f64 = 17.0;
const BAND: f64 = 240.0;
/// A vector of up to this many elements in each group has a panel for each.
const PANELS: usize = 6;

/// What is drawn of one group.
struct Group {
    /// None for a thin line.
    label: Option<String>,
    y: f64,
    mean: f64,
    /// The ends of its 90% and 50% intervals, in ascending order.
    quantiles: [f64; 4],
    unpooled: Option<f64>,
}

struct Panel {
    heading: Option<String>,
    groups: Vec<Group>,
    /// How many groups have no label.
    between: usize,
    height: f64,
}

impl Fit {
    /// The posterior mean and intervals of each element of a variable, by label. Beyond 40 groups,
    /// they are in order of their means, and only the ten at each end keep their labels.
    pub fn forest_plot(&self, variable: &str) -> Result<Plot, Error> {
        let reported = self.dataset.reported();
        let variable = Reported::find(&reported, variable)?;
        Ok(self.forest(variable, &Screen::of(self, variable.slots())))
    }

    /// The same groups, each with its unpooled estimate: the value that makes its own rows most likely,
    /// with every other parameter at its posterior mean. Observations must read the variable.
    pub fn shrinkage_plot(&self, variable: &str) -> Result<Plot, Error> {
        let (reported, screen) =
            (self.dataset.reported(), Screen::of(self, 0..self.dataset.width()));
        let found = Reported::find(&reported, variable)?;
        self.shrinkage(found, &screen, &mut Unpooled::new(self, &screen)).ok_or_else(|| {
            Error::Mismatch(format!(
                "`{variable}` has no unpooled estimate, as it is discrete, a share, or read by no observation"
            ))
        })
    }

    pub(crate) fn forest(&self, variable: &Reported, screen: &Screen) -> Plot {
        let key = "Posterior means, with 50% and 90% intervals.";
        draw(variable.name, key, &self.panels(variable, screen, None))
    }

    pub(crate) fn shrinkage(
        &self,
        variable: &Reported,
        screen: &Screen,
        unpooled: &mut Unpooled,
    ) -> Option<Plot> {
        let key = "From each estimate by its own rows (orange) to its posterior mean (blue).";
        let panels =
            unpooled.covers(variable).then(|| self.panels(variable, screen, Some(unpooled)))?;
        Some(draw(&format!("Shrinkage of {}", variable.name), key, &panels))
    }

    fn panels(
        &self,
        variable: &Reported,
        screen: &Screen,
        mut unpooled: Option<&mut Unpooled>,
    ) -> Vec<Panel> {
        let (dataset, elements) = (&*self.dataset, self.distinct(variable));
        let is_fixed =
            |plate: usize| matches!(dataset.graph().plates[plate].kind, PlateKind::Fixed { .. });
        let last = match *variable.shape {
            [first, .., last]
                if !is_fixed(first) && is_fixed(last) && dataset.rows(&[last]) <= PANELS =>
            {
                Some(last)
            }
            _ => None,
        };
        let count = last.map_or(1, |plate| dataset.rows(&[plate]));
        let panel = |position: usize| {
            let mut own: Vec<&Element> =
                elements.iter().copied().filter(|own| own.row % count == position).collect();
            if own.len() > LABELLED || unpooled.is_some() {
                own.sort_by(|a, b| screen.at(b.slot).mean.total_cmp(&screen.at(a.slot).mean));
            }
            let (rows, height) = rows(own.len());
            let drawn = self.gather(&Vec::from_iter(rows.iter().map(|row| own[row.0])), true);
            let group =
                |((at, y, is_labelled), Quantity { draws, .. }): ((usize, f64, bool), Quantity)| {
                    let (element, mut labels): (&Element, Vec<String>) = (
                        own[at],
                        dataset
                            .row_labels(variable.shape, own[at].row)
                            .iter()
                            .map(ToString::to_string)
                            .collect(),
                    );
                    labels.truncate(variable.shape.len() - usize::from(last.is_some()));
                    let quantiles = quantiles(&draws, [0.05, 0.25, 0.75, 0.95]);
                    let unpooled = unpooled
                        .as_mut()
                        .and_then(|own| own.estimate(element.slot, quantiles[2] - quantiles[1]));
                    Group {
                        label: is_labelled.then(|| labels.join(", ")),
                        y,
                        mean: screen.at(element.slot).mean,
                        quantiles,
                        unpooled,
                    }
                };
            let between = if own.len() > LABELLED { own.len() - 2 * EXTREMES } else { 0 };
            let heading = last
                .map(|plate| format!("{}[..][{}]", variable.name, dataset.label(plate, position)));
            Panel {
                heading,
                groups: rows.into_iter().zip(drawn).map(group).collect(),
                between,
                height,
            }
        };
        (0..count).map(panel).collect()
    }
}

/// Each group that is drawn, with its height and whether it has a label; and the height of them all.
fn rows(count: usize) -> (Vec<(usize, f64, bool)>, f64) {
    let labelled = |first: usize, count: usize, top: f64| {
        (0..count).map(move |k| (first + k, top + ROW * (k as f64 + 0.5), true))
    };
    if count <= LABELLED {
        return (labelled(0, count, 0.0).collect(), ROW * count as f64);
    }
    let (between, top) = (count - 2 * EXTREMES, ROW * EXTREMES as f64 + 4.0);
    let band = BAND.min(4.0 * between as f64);
    let thin = evenly_spaced(between, BETWEEN)
        .map(|at| (EXTREMES + at, top + band * (at as f64 + 0.5) / between as f64, false));
    let rows = labelled(0, EXTREMES, 0.0).chain(thin).chain(labelled(
        count - EXTREMES,
        EXTREMES,
        top + band + 4.0,
    ));
    (rows.collect(), 2.0 * top + band)
}

fn draw(title: &str, key: &str, panels: &[Panel]) -> Plot {
    let note = match panels[0].between {
        0 => String::new(),
        1..=BETWEEN => format!("The {EXTREMES} highest and lowest are labelled."),
        _ => format!(
            "The {EXTREMES} highest and lowest are labelled. Between them are {BETWEEN} of the rest, evenly by rank."
        ),
    };
    let mut canvas = Canvas::new(WIDTH, title, &[key, &note]);
    let others = |panel: &Panel| (panel.between > 0).then(|| format!("{} more", panel.between));
    let labels = panels
        .iter()
        .flat_map(|own| own.groups.iter().flat_map(|group| group.label.clone()).chain(others(own)));
    let room = labels.map(|label| text_width(&label)).fold(0.0, f64::max).min(LABEL_ROOM);
    let (right, mut top) = (MARGIN + room + 4.0, canvas.top);
    for panel in panels {
        if let Some(heading) = &panel.heading {
            canvas.label(
                [right + 10.0, top + 12.0],
                Anchor::Start,
                heading,
                WIDTH - right - 2.0 * MARGIN,
            );
            top += 20.0;
        }
        let x = scale(&panel.groups, [right + 10.0, WIDTH - MARGIN]);
        canvas.x_axis(&x, [top, top + panel.height]);
        for group in &panel.groups {
            group.label.iter().for_each(|label| {
                canvas.label([right, top + group.y + 4.0], Anchor::End, label, room)
            });
        }
        others(panel).iter().for_each(|words| {
            canvas.note([right, top + panel.height / 2.0 + 4.0], Anchor::End, words)
        });
        for is_labelled in [false, true] {
            let groups: Vec<_> =
                panel.groups.iter().filter(|own| own.label.is_some() == is_labelled).collect();
            let is_shrinkage = panel.groups.iter().any(|own| own.unpooled.is_some());
            marks(&mut canvas, &groups, &x, top, if is_labelled { 1.0 } else { 0.4 }, is_shrinkage);
        }
        top += panel.height + 28.0;
    }
    canvas.finish(top)
}

/// An unpooled estimate that is far beyond every interval is left off, so that it does not squeeze them.
fn scale(groups: &[Group], pixels: [f64; 2]) -> Scale {
    let [low, high] =
        range(groups.iter().flat_map(|own| own.quantiles.into_iter().chain([own.mean])));
    let reach = low - 2.0 * (high - low)..high + 2.0 * (high - low);
    let unpooled: Vec<f64> =
        groups.iter().filter_map(|own| own.unpooled).filter(|own| reach.contains(own)).collect();
    match unpooled[..] {
        [] => Scale::around([low, high], pixels),
        _ => Scale::around(unpooled.into_iter().chain(groups.iter().map(|own| own.mean)), pixels),
    }
}

fn marks(
    canvas: &mut Canvas,
    groups: &[&Group],
    x: &Scale,
    top: f64,
    size: f64,
    is_shrinkage: bool,
) {
    let point = |group: &Group, value: f64| [x.at(value), top + group.y];
    if is_shrinkage {
        let unpooled = || groups.iter().filter_map(|&own| Some((own, own.unpooled?)));
        let head = |(own, value): (&Group, f64)| {
            let ([tip, y], back) = (point(own, value), 7.0 * size * (own.mean - value).signum());
            [[tip, y], [tip + back, y - 4.0 * size], [tip + back, y + 4.0 * size]]
        };
        let pen = Pen::new(ORANGE, 1.4 * size);
        canvas.lines(
            pen.faded(0.6),
            unpooled().map(|(own, value)| [point(own, value), point(own, own.mean)]),
        );
        canvas.dots(
            Pen::new(ORANGE, 6.0 * size),
            unpooled().filter(|(_, value)| x.holds(*value)).map(|(own, value)| point(own, value)),
        );
        canvas.areas(pen, unpooled().filter(|(_, value)| !x.holds(*value)).map(head));
    } else {
        for (ends, pen) in [
            ([0, 3], Pen::new(BLUE, 1.4 * size).faded(0.65)),
            ([1, 2], Pen::new(BLUE, 3.5 * size).faded(0.8)),
        ] {
            canvas.lines(
                pen,
                groups.iter().map(|own| ends.map(|end| point(own, own.quantiles[end]))),
            );
        }
    }
    canvas.dots(Pen::new(BLUE, 8.0 * size), groups.iter().map(|own| point(own, own.mean)));
}
