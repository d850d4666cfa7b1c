//! The rows of a statement whose likelihood is not yet bounded, and the rules that bound them.

use super::peak::{Centre, Link, Peak};
use super::witness::Witnesses;
use crate::data::spell;
use crate::graph::{Role, Scalar, Shape, VariableId};
use crate::guard::analysis::{Affine, Design, Detail, Keys, Moments, Ranges};
use crate::guard::exact::Interval;
use crate::guard::name_row;

/// The likelihood of a statement is at most a constant times Π (1 + κ^power) over its classes.
pub(super) struct Spike<'a> {
    pub ranges: &'a Ranges<'a>,
    pub id: VariableId,
    pub shape: Shape,
    pub law: &'static Scalar,
    pub y: &'a [f64],
    pub peak: Peak,
    pub classes: Vec<Class>,
    /// Whether some class is bounded only because of rounding in its data.
    pub by_rounding: bool,
}

/// Rows whose κ are in fixed ratios.
pub(super) struct Class {
    pub rows: Vec<u32>,
    pub power: f64,
}

impl Class {
    pub fn new(rows: Vec<u32>) -> Self {
        Self { power: rows.len() as f64, rows }
    }
}

/// Lowers each class's power by the rows that every centre misses, and drops those that it bounds.
/// `misses` takes the rows, and how many misses would be enough.
pub(super) fn discount(
    classes: &mut Vec<Class>,
    decay: f64,
    mut misses: impl FnMut(&[u32], usize) -> usize,
) {
    classes.retain_mut(|class| {
        let rows = class.rows.len() as f64;
        let missed = misses(&class.rows, (rows / decay).ceil().max(1.0) as usize) as f64;
        let saved = Interval::point(missed) * Interval::point(decay.min(rows));
        class.power = (Interval::point(rows) - saved).upper.at;
        class.power > 0.0
    });
}

impl<'a> Spike<'a> {
    pub fn of(ranges: &'a Ranges<'a>, id: VariableId) -> Option<Self> {
        let variable = &ranges.data.graph().variables[id];
        let Role::Observed(column, law) = &variable.role else { return None };
        let (shape, y) = (variable.shape, ranges.data.column(*column));
        let peak = Peak::of(ranges, shape, law, y)?;
        Some(Self { ranges, id, shape, law, y, peak, classes: Vec::new(), by_rounding: false })
    }

    /// The centre as an affine form, and the function of y that it is compared with.
    pub fn centre(&self) -> Option<(Affine, Link)> {
        let data = self.ranges.data;
        match self.peak.centre {
            Centre::Edge => None,
            Centre::Location(node, link) | Centre::Mean(node, link) => {
                Some((Affine::of(data, node), link))
            }
            Centre::LogRatio(above, below, link) => {
                Some((Affine::of_log(data, above).minus(Affine::of_log(data, below)), link))
            }
        }
    }

    /// Multiplies `moments` by κ to a power for each class, if the mean stays finite.
    pub fn charge(&self, moments: &mut Moments, powers: impl IntoIterator<Item = f64>) -> bool {
        let loads = self.classes.iter().zip(powers).map(|(class, power)| (class.rows[0], power));
        let loads: Vec<_> = loads.filter(|&(_, power)| power > 0.0).collect();
        moments.include(self.shape, self.peak.node, self.peak.exponent, &loads)
    }

    pub fn explain(&self) -> String {
        let (data, class) = (self.ranges.data, &self.classes[0]);
        let (graph, first) = (data.graph(), name_row(data, self.id, class.rows[0] as usize));
        let (name, node) = (graph.variables[self.id].name, spell(graph, self.peak.node));
        let rows = match class.rows.len() - 1 {
            0 => first,
            others => format!("{first} and the {others} other row(s) that share its `{node}`"),
        };
        let (limit, remedy) = if self.peak.exponent < 0.0 {
            ("0", "vanishes at 0, such as LogNormal or InverseGamma with constant arguments")
        } else {
            (
                "∞",
                "has a light tail, such as Exponential, Gamma or HalfNormal with constant arguments",
            )
        };
        let (extent, other) = match self.peak.decay {
            f64::INFINITY => ("", ""),
            _ => ("enough of ", ", or keep the degrees of freedom higher"),
        };
        format!(
            "the likelihood of `{name}` was not shown to be integrable as `{node}` → {limit}: the model may fit \
             {extent}{rows} exactly. Give `{node}` a prior that {remedy}{other}"
        )
    }
}

/// Leaves only the rows in which κ is unbounded, and sorts them into classes.
pub(super) fn bounded_concentration(spike: &mut Spike, _: &mut Moments) -> bool {
    let Spike { ranges, shape, peak: Peak { node, exponent, cap, .. }, .. } = *spike;
    let bounded = |node, exponent| {
        ranges.of(shape, node, Detail::Rows).map(|range| range.power_is_bounded(exponent))
    };
    let mut safe = bounded(node, exponent);
    if let Some(cap) = cap {
        safe = safe.zip(&bounded(cap, 1.0), |a, b| a || b);
    }
    if safe.0.contains(&false) {
        let rows = (0..spike.y.len() as u32).filter(|&row| !safe[row as usize]).collect();
        let classes = Keys::up_to_a_factor(ranges.data, shape, node).partition(rows);
        spike.classes = classes.into_iter().map(Class::new).collect();
    }
    spike.classes.is_empty()
}

/// A density that peaks at the lower end of its support misses every value beyond that end.
pub(super) fn away_from_the_edge(spike: &mut Spike, _: &mut Moments) -> bool {
    if matches!(spike.peak.centre, Centre::Edge) {
        let ([lower, _], y) = (spike.ranges.ends(spike.shape, spike.law, Detail::Rows), spike.y);
        let beyond = |&&row: &&u32| lower[row as usize].upper.at < y[row as usize];
        discount(&mut spike.classes, spike.peak.decay, |rows, _| {
            rows.iter().filter(beyond).count()
        });
    }
    spike.classes.is_empty()
}

/// No witness is needed if κ has every moment.
pub(super) fn vanishing_prior(spike: &mut Spike, moments: &mut Moments) -> bool {
    spike.charge(moments, std::iter::repeat(f64::INFINITY))
}

/// Rows that no centre fits exactly leave residuals that are bounded away from 0.
pub(super) fn unfittable_rows(spike: &mut Spike, _: &mut Moments) -> bool {
    if let Some((form, link)) = spike.centre() {
        let design = Design::new(spike.ranges.data, spike.shape, &form);
        let mut witnesses = Witnesses::new(&design, spike.y, link);
        discount(&mut spike.classes, spike.peak.decay, |rows, enough| {
            let misses = witnesses.misses(rows, enough);
            spike.by_rounding =
                spike.by_rounding || (misses > 0 && witnesses.only_by_rounding(rows));
            misses
        });
    }
    spike.classes.is_empty()
}

/// The powers that are left may have a finite mean.
pub(super) fn prior_moments(spike: &mut Spike, moments: &mut Moments) -> bool {
    spike.charge(moments, spike.classes.iter().map(|class| class.power))
}
