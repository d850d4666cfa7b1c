//! Marks, text and axes on an SVG page. All the marks of one style are one path, to keep it small.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Plot;
use super::scale::Scale;
use crate::summary::printable;

/// These read on white and on black, and with the common kinds of colour blindness.
pub(super) const BLUE: &str = "#2f7fd0";
pub(super) const ORANGE: &str = "#e08a1e";
pub(super) const RED: &str = "#dc2f4a";
const CHAINS: [&str; 6] = [BLUE, ORANGE, "#1fa386", "#b266c4", "#8a8f98", "#a8782f"];
pub(super) const INK: &str = "currentColor";

/// An ample width for a character.
pub(super) const LETTER: f64 = 7.2;
pub(super) const MARGIN: f64 = 14.0;

pub(super) type Point = [f64; 2];

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub colour: &'static str,
    pub width: f64,
    pub opacity: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(super) struct Canvas {
    pub width: f64,
    /// Where the heading ends.
    pub top: f64,
    title: String,
    body: String,
}

pub(crate) fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

pub(super) fn chain_colour(chain: usize) -> &'static str {
    CHAINS[chain % CHAINS.len()]
}

pub(super) fn text_width(text: &str) -> f64 {
    LETTER * printable(text).width() as f64
}

/// Text that is too wide loses its middle, since labels often differ only at their ends.
fn fitted(text: &str, room: f64) -> String {
    let (text, columns) = (printable(text), (room / LETTER + 0.5) as usize);
    if text.width() <= columns {
        return text;
    }
    let half = |letters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut used = 0;
        letters
            .take_while(|own| {
                used += own.width().unwrap_or(1);
                2 * used < columns
            })
            .collect()
    };
    let (start, end) = (half(&mut text.chars()), half(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

impl Pen {
    pub const fn new(colour: &'static str, width: f64) -> Self {
        Self { colour, width, opacity: 1.0 }
    }

    pub const fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }
}

impl Canvas {
    /// A page with a title, and under it lines that say how to read it.
    pub fn new(width: f64, title: &str, notes: &[&str]) -> Self {
        let mut canvas = Self { width, top: 24.0, title: escaped(title), body: String::new() };
        let heading = escaped(&fitted(title, (width - 2.0 * MARGIN) * 0.8));
        canvas.body = format!(
            "<text x=\"{MARGIN}\" y=\"24\" font-size=\"14\" font-weight=\"bold\">{heading}</text>\n"
        );
        for note in notes.iter().filter(|note| !note.is_empty()) {
            canvas.top += 16.0;
            canvas.note([MARGIN, canvas.top], Anchor::Start, note);
        }
        canvas.top += 14.0;
        canvas
    }

    pub fn finish(self, height: f64) -> Plot {
        let Self { width, title, body, .. } = self;
        Plot(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" aria-label=\"{title}\" color=\"#1c2430\" \
             fill=\"currentColor\" font-family=\"sans-serif\" font-size=\"12\" stroke-linecap=\"round\" \
             stroke-linejoin=\"round\">\n<rect class=\"paper\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
        ))
    }

    fn text(&mut self, [x, y]: Point, anchor: Anchor, attributes: &str, markup: &str) {
        let anchor = ["", " text-anchor=\"middle\"", " text-anchor=\"end\""][anchor as usize];
        self.body +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\"{anchor}{attributes}>{markup}</text>\n");
    }

    /// Our own words, in small type.
    pub fn note(&mut self, at: Point, anchor: Anchor, words: &str) {
        self.text(at, anchor, " font-size=\"11\" opacity=\".72\"", &escaped(words));
    }

    /// A name of the user's, within `room`. If it is cut, a tooltip has the whole.
    pub fn label(&mut self, at: Point, anchor: Anchor, name: &str, room: f64) {
        self.text(at, anchor, "", &label_markup(name, room));
    }

    /// The same, centred and running upwards.
    pub fn upright_label(&mut self, [x, y]: Point, name: &str, room: f64) {
        let turn = format!(" transform=\"rotate(-90 {x:.1} {y:.1})\"");
        self.text([x, y], Anchor::Middle, &turn, &label_markup(name, room));
    }

    /// A line through each list of points.
    pub fn lines<L: IntoIterator<Item = Point>>(
        &mut self,
        pen: Pen,
        lines: impl IntoIterator<Item = L>,
    ) {
        let Pen { colour, width, opacity } = pen;
        self.path(
            lines,
            &format!(
                "fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" opacity=\"{opacity}\""
            ),
        );
    }

    /// A dot as wide as the pen at each point.
    pub fn dots(&mut self, pen: Pen, points: impl IntoIterator<Item = Point>) {
        self.lines(pen, points.into_iter().map(|point| [point]));
    }

    /// Fills the outline that each list of points makes.
    pub fn areas<L: IntoIterator<Item = Point>>(
        &mut self,
        pen: Pen,
        outlines: impl IntoIterator<Item = L>,
    ) {
        self.path(outlines, &format!("fill=\"{}\" opacity=\"{}\"", pen.colour, pen.opacity));
    }

    fn path<L: IntoIterator<Item = Point>>(
        &mut self,
        lines: impl IntoIterator<Item = L>,
        attributes: &str,
    ) {
        let mut steps = String::new();
        for line in lines {
            let points = line.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite());
            match &points.map(|[x, y]| format!("{x:.1} {y:.1}")).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => steps += &format!("M{only}h0"),
                points => steps += &format!("M{}", points.join(" ")),
            }
        }
        if !steps.is_empty() {
            self.body += &format!("<path d=\"{steps}\" {attributes}/>\n");
        }
    }

    /// Grid lines from `top` to `bottom`, and their values below.
    pub fn x_axis(&mut self, scale: &Scale, [top, bottom]: [f64; 2]) {
        let ticks = scale.ticks(|label| 0.9 * text_width(label) + 9.0);
        self.lines(GRID, ticks.iter().map(|&(x, _)| [[x, top], [x, bottom]]));
        self.lines(GRID.faded(0.5), [scale.pixels.map(|x| [x, bottom])]);
        let [left, right] = scale.pixels;
        let fits = |(x, label): &&(f64, String)| {
            (x - left).min(right - x) + MARGIN > 0.45 * text_width(label)
        };
        for (x, label) in ticks.iter().filter(fits) {
            self.note([*x, bottom + 14.0], Anchor::Middle, label);
        }
    }

    /// Grid lines from `left` to `right`, and their values to the left.
    pub fn y_axis(&mut self, scale: &Scale, [left, right]: [f64; 2]) {
        let ticks = y_ticks(scale);
        self.lines(GRID, ticks.iter().map(|&(y, _)| [[left, y], [right, y]]));
        ticks.iter().for_each(|(y, label)| self.note([left - 5.0, y + 4.0], Anchor::End, label));
    }
}

pub(super) const GRID: Pen = Pen::new(INK, 1.0).faded(0.12);

fn y_ticks(scale: &Scale) -> Vec<(f64, String)> {
    scale.ticks(|_| 22.0)
}

/// The room that the values of these vertical axes need.
pub(super) fn y_axis_width<'a>(scales: impl IntoIterator<Item = &'a Scale>) -> f64 {
    scales.into_iter().flat_map(y_ticks).map(|(_, label)| text_width(&label)).fold(0.0, f64::max)
        + 5.0
}

fn label_markup(name: &str, room: f64) -> String {
    match fitted(name, room) {
        shown if shown == printable(name) => escaped(name),
        shown => format!("{}<title>{}</title>", escaped(&shown), escaped(name)),
    }
}
