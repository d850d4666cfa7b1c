//! The diagram as SVG, all in the colour of the text around it.

use super::layers::{Layers, What};
use super::place::{Extent, RADIUS, Row, separated};
use super::{Diagram, Kind};
use crate::document::math::{Atom, Stem, Symbol, plain};
use crate::document::write::html::escaped;

/// Ample widths of a character: in a name, in its scripts, in a box and in a caption.
const STEM: f64 = 7.8;
const SCRIPT: f64 = 6.5;
const CODE: f64 = 7.3;
const CAPTION: f64 = 6.8;
/// The most characters on each of a box's two lines.
const BOX_LINE: usize = 34;
/// The arrow from a box to the node beside it.
const LINK: f64 = 24.0;
const HEAD: f64 = 7.0;
/// In radians: the farthest from the vertical that an arrow meets a node, and the least between two.
const WIDEST: f64 = 1.05;
const APART: f64 = 0.36;
/// The farthest that one leaves a node, so that it clears the neighbours.
const STEEP: f64 = 0.7;

pub struct Drawing {
    size: [f64; 2],
    body: String,
}

struct Sheet<'a> {
    diagram: &'a Diagram,
    layers: &'a Layers,
    extents: Vec<Extent>,
    rows: Vec<Row>,
}

impl Diagram {
    pub fn draw(&self) -> Drawing {
        let mut layers = Layers::of(self);
        layers.untangle();
        let extent = |(id, what): (usize, What)| {
            let (width, anchor) = match what {
                What::Frame => (CAPTION * columns(&self.frames[id].caption), 0.0),
                What::Bend => (0.0, 0.0),
                What::Node { own, known } => {
                    let side =
                        known.map_or(0.0, |known| 2.0 * self.nodes[known].kind.half_width() + LINK);
                    let half = self.nodes[own].kind.half_width();
                    (side + 2.0 * half, side + half)
                }
            };
            Extent { width, anchor, ..Extent::default() }
        };
        let mut extents: Vec<_> =
            layers.items.iter().map(|own| own.what).enumerate().map(extent).collect();
        let rows = layers.place(&mut extents);
        let last = rows[rows.len() - 1];
        let size = [extents[0].width, last.centre + RADIUS + last.captions + 11.0];
        let sheet = Sheet { diagram: self, layers: &layers, extents, rows };
        let items: String =
            (1..layers.items.len()).map(|item| sheet.item(item) + &sheet.arrows_to(item)).collect();
        Drawing { size, body: items }
    }
}

impl Drawing {
    /// It shrinks to fit the page, until its text would be too small.
    pub fn inline(&self) -> String {
        self.with(
            &format!("style=\"max-width:100%;min-width:{:.0}px;height:auto\"", 0.7 * self.size[0]),
            "",
        )
    }

    pub fn standalone(&self) -> String {
        let paper = "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>";
        self.with("xmlns=\"http://www.w3.org/2000/svg\" color=\"#1c2430\"", paper) + "\n"
    }

    fn with(&self, attributes: &str, paper: &str) -> String {
        let ([width, height], body) = (self.size, &self.body);
        format!(
            "<svg {attributes} width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" \
             role=\"img\" aria-label=\"Plate diagram\" fill=\"currentColor\" font-family=\"serif\" \
             font-size=\"17\">{paper}{body}</svg>"
        )
    }
}

/// Letters from the East Asian blocks on take two.
fn columns(text: &str) -> f64 {
    text.chars().map(|own| if own >= '\u{2e80}' { 2.0 } else { 1.0 }).sum()
}

/// A name's stem, subscript and superscript, and whether the stem is one letter.
fn parts(name: &Atom) -> ([String; 3], bool) {
    let Atom::Name(name, subscripts) = name else { unreachable!("a node is a name") };
    let Symbol { stem, below, above } = Symbol::new(name, subscripts);
    let [below, above] = [below, above].map(|own| plain(&own).replace(' ', ""));
    match stem {
        Stem::Letter(letter) => ([letter.to_string(), below, above], true),
        Stem::Word(word) => ([word, below, above], false),
    }
}

fn widths([stem, below, above]: &[String; 3]) -> [f64; 2] {
    [STEM * columns(stem), SCRIPT * columns(below).max(columns(above))]
}

/// As many names as two lines hold.
fn box_lines(names: &[String]) -> Vec<String> {
    let room = match columns(&names.join(", ")) {
        all if all <= 14.0 => all,
        all => (all / 2.0 + 2.0).min(BOX_LINE as f64),
    };
    let mut lines = vec![String::new()];
    for (at, name) in names.iter().enumerate() {
        let piece = format!("{name}{}", if at + 1 < names.len() { ", " } else { "" });
        let (count, line) = (lines.len(), lines.last_mut().expect("there is one"));
        match columns(line) + columns(name) {
            width if line.is_empty() || width <= [room, BOX_LINE as f64 + 6.0][count - 1] => {
                *line += &piece
            }
            _ if count == 1 => lines.push(piece),
            _ => {
                line.push('…');
                break;
            }
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

impl Kind {
    fn half_width(&self) -> f64 {
        match self {
            Self::Parameter(name) | Self::Observed(name) | Self::Derived(name) => {
                (widths(&parts(name).0).iter().sum::<f64>() / 2.0 + 9.0).max(RADIUS)
            }
            Self::Factor => 34.0,
            Self::Known(names) => {
                box_lines(names).iter().map(|own| columns(own)).fold(2.0, f64::max) * CODE / 2.0
                    + 7.0
            }
        }
    }

    fn half_height(&self) -> f64 {
        if let Self::Known(names) = self {
            6.0 + 7.0 * box_lines(names).len() as f64
        } else {
            RADIUS
        }
    }

    fn draw(&self, [x, y]: [f64; 2]) -> String {
        let (rx, ry) = (self.half_width(), self.half_height());
        let ellipse = |style: &str| {
            format!(
                "<ellipse cx=\"{x:.1}\" cy=\"{y:.1}\" rx=\"{rx:.1}\" ry=\"{ry}\" stroke=\"currentColor\" {style}/>"
            )
        };
        let centred = |y: f64, style: &str, words: &str| {
            format!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"middle\" {style}>{}</text>",
                escaped(words)
            )
        };
        match self {
            Self::Parameter(name) => ellipse("fill=\"none\"") + &symbol(name, x, y),
            Self::Observed(name) => ellipse("fill-opacity=\"0.2\"") + &symbol(name, x, y),
            Self::Derived(name) => {
                ellipse("fill=\"none\" stroke-dasharray=\"4 3\"") + &symbol(name, x, y)
            }
            Self::Factor => {
                ellipse("fill=\"none\" stroke-dasharray=\"1 2\"")
                    + &centred(y + 4.0, "font-size=\"14\"", "factor")
            }
            Self::Known(names) => {
                let frame = format!(
                    "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{}\" stroke=\"currentColor\" fill-opacity=\"0.07\"/>",
                    x - rx,
                    y - ry,
                    2.0 * rx,
                    2.0 * ry
                );
                let line = |(line, at): (&String, u8)| {
                    centred(
                        y - ry + 17.0 + 14.0 * f64::from(at),
                        "font-family=\"monospace\" font-size=\"12\"",
                        line,
                    )
                };
                frame + &box_lines(names).iter().zip(0..).map(line).collect::<String>()
            }
        }
    }
}

/// The stem ends where the scripts start, so they meet in any font.
fn symbol(name: &Atom, x: f64, y: f64) -> String {
    let (parts, is_letter) = parts(name);
    let [stem, scripts] = widths(&parts);
    let (x, anchor) =
        if scripts > 0.0 { (x + (0.9 * stem - 0.8 * scripts) / 2.0, "end") } else { (x, "middle") };
    let styles = [
        format!(
            "text-anchor=\"{anchor}\" {}",
            if is_letter { "font-style=\"italic\"" } else { "font-size=\"15\"" }
        ),
        "font-size=\"11\" font-style=\"italic\" dx=\"1\"".to_owned(),
        "font-size=\"11\" dx=\"1\"".to_owned(),
    ];
    let shown =
        parts.iter().zip(styles).zip([4.5, 9.0, -3.0]).filter(|((words, _), _)| !words.is_empty());
    shown
        .map(|((words, style), drop)| {
            format!("<text x=\"{x:.1}\" y=\"{:.1}\" {style}>{}</text>", y + drop, escaped(words))
        })
        .collect()
}

/// A line along `path`, which ends at the base of a head whose tip is `tip`. `back` is a unit vector.
fn arrow(path: &str, [x, y]: [f64; 2], [dx, dy]: [f64; 2]) -> String {
    let corner =
        |side: f64| format!("{:.1} {:.1}", x + HEAD * dx + side * dy, y + HEAD * dy - side * dx);
    line(path) + &format!("<path d=\"M{x:.1} {y:.1}L{} {}z\"/>", corner(3.0), corner(-3.0))
}

fn line(path: &str) -> String {
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"currentColor\"/>")
}

impl Sheet<'_> {
    fn centre(&self, item: usize) -> [f64; 2] {
        [self.extents[item].centre(), self.rows[self.layers.items[item].first_row].centre]
    }

    fn item(&self, id: usize) -> String {
        let (item, Extent { left, width, margins, .. }) =
            (&self.layers.items[id], self.extents[id]);
        let [x, y] = self.centre(id);
        match item.what {
            What::Bend => String::new(),
            What::Frame => {
                let (top, bottom) = (
                    y - RADIUS - margins[0],
                    self.rows[item.last_row].centre + RADIUS + margins[1],
                );
                format!(
                    "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{:.1}\" rx=\"7\" fill=\"none\" \
                     stroke=\"currentColor\" stroke-opacity=\"0.45\"/>\
                     <text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"end\" font-size=\"12\">{}</text>",
                    bottom - top,
                    left + width - 7.0,
                    bottom - 6.0,
                    escaped(&self.diagram.frames[id].caption)
                )
            }
            What::Node { own, known } => {
                let kind = &self.diagram.nodes[own].kind;
                let beside = known.map(|known| {
                    let (known, tip) = (&self.diagram.nodes[known].kind, x - kind.half_width());
                    let line = format!("M{:.1} {y:.1}H{:.1}", tip - LINK, tip - HEAD);
                    known.draw([left + known.half_width(), y])
                        + &arrow(&line, [tip, y], [-1.0, 0.0])
                });
                kind.draw([x, y]) + &beside.unwrap_or_default()
            }
        }
    }

    /// The point on an item's outline at `angle` from the vertical, on its top (-1) or its bottom (1).
    fn rim(&self, item: usize, angle: f64, side: f64) -> [f64; 2] {
        let [x, y] = self.centre(item);
        match self.layers.items[item].what {
            What::Node { own, .. } => {
                let kind = &self.diagram.nodes[own].kind;
                let rise = if matches!(kind, Kind::Known(_)) { 1.0 } else { angle.cos() };
                [x + kind.half_width() * angle.sin(), y + side * kind.half_height() * rise]
            }
            _ => [x, y + side * RADIUS],
        }
    }

    /// Each stretch that ends at an item. Where a row has captions, lines pass them going straight down.
    fn arrows_to(&self, lower: usize) -> String {
        let ([x, y], is_bend) = (self.centre(lower), self.layers.items[lower].what == What::Bend);
        let mut uppers: Vec<usize> =
            self.layers.segments.iter().filter(|own| own[1] == lower).map(|own| own[0]).collect();
        uppers.sort_by(|&a, &b| self.centre(a)[0].total_cmp(&self.centre(b)[0]));
        let bearing = |&upper: &usize| {
            let [from_x, from_y] = self.centre(upper);
            if is_bend { 0.0 } else { (from_x - x).atan2(y - from_y).clamp(-WIDEST, WIDEST) }
        };
        let bearings: Vec<f64> = uppers.iter().map(bearing).collect();
        let angles =
            separated(&bearings, &vec![(0..1, if is_bend { 0.0 } else { APART }); uppers.len()]);
        let squeeze = angles.iter().map(|own| own.abs() / WIDEST).fold(1.0, f64::max);
        let stretch = |((&upper, bearing), angle): ((&usize, f64), f64)| {
            let (angle, item) = (angle / squeeze, &self.layers.items[upper]);
            let row = self.rows[item.last_row];
            let leaving = if row.captions > 0.0 || item.what == What::Bend {
                0.0
            } else {
                -bearing.clamp(-STEEP, STEEP)
            };
            let ([start_x, start_y], tip) =
                (self.rim(upper, leaving, 1.0), self.rim(lower, angle, -1.0));
            let clear =
                if row.captions > 0.0 { row.centre + RADIUS + row.captions } else { start_y };
            let back = [angle.sin(), -angle.cos()];
            // As in a factor graph, a factor's lines have no direction.
            let has_head = !is_bend
                && !matches!(item.what, What::Node { own, .. } if matches!(self.diagram.nodes[own].kind, Kind::Factor));
            let [end_x, end_y] =
                [0, 1].map(|k| tip[k] + if has_head { HEAD * back[k] } else { 0.0 });
            let reach = (end_y - clear) * 0.5;
            let path = format!(
                "M{start_x:.1} {start_y:.1}V{clear:.1}C{:.1} {:.1} {:.1} {:.1} {end_x:.1} {end_y:.1}",
                start_x + reach * leaving.tan(),
                clear + reach,
                end_x + reach * angle.tan(),
                end_y - reach,
            );
            match has_head {
                true => arrow(&path, tip, back),
                false => line(&format!("{path}v{}", if is_bend { 2.0 * RADIUS } else { 0.0 })),
            }
        };
        uppers.iter().zip(bearings).zip(angles).map(stretch).collect()
    }
}
