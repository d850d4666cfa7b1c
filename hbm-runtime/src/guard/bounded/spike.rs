//! The rows of a statement whose likelihood is not yet bounded, and the rules that bound them.

use rustc_hash::FxHashSet;

use super::Ledger;
use super::component::Component;
use super::peak::{Centre, Link, Peak};
use super::witness::Witnesses;
use crate::data::spell;
use crate::guard::analysis::{Affine, Design, Detail, Keys, Moments};
use crate::guard::exact::Interval;
use crate::guard::name_row;
use crate::words::counted;

/// A component's share of the likelihood is at most a constant times Π (1 + κ^power) over its classes.
pub(super) struct Spike<'a> {
    pub part: &'a Component<'a>,
    /// Every component of its statement.
    pub siblings: &'a [Component<'a>],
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
    pub fn of(part: &'a Component<'a>, siblings: &'a [Component<'a>]) -> Option<Self> {
        let mut peak = Peak::of(part.ranges, part.shape, &part.law, part.y)?;
        // A row that such a density misses keeps the likelihood of the rest of the mixture, or of a
        // heavy tail that the truncation scales up.
        if part.mixed || (part.truncated && peak.decay.is_finite()) {
            peak.decay = 1.0;
        }
        let ends = part.law.family.support.limits().map(|limit| limit.fixed);
        let on_edge = |&row: &u32| ends.contains(&part.y[row as usize]);
        // A bound by the shape holds only inside the support.
        let may_be_pole = ends.iter().any(|end| end.is_finite())
            && !matches!(peak.centre, Centre::Edge)
            && part.rows.iter().any(on_edge);
        (!may_be_pole).then(|| Self {
            part,
            siblings,
            peak,
            classes: Vec::new(),
            by_rounding: false,
        })
    }

    /// The centre as an affine form, and the function of y that it is compared with.
    pub fn centre(&self) -> Option<(Affine, Link)> {
        let data = self.part.ranges.data;
        match self.peak.centre {
            Centre::Edge => None,
            Centre::Location(node, link) | Centre::Mean(node, link) => {
                Some((Affine::of(data, node), link))
            }
            Centre::LogRatio(above, below, link) => {
                let below = below.map(|node| Affine::of_log(data, node)).unwrap_or_default();
                Some((Affine::of_log(data, above).minus(below), link))
            }
        }
    }

    /// Multiplies `moments` by κ to a power for each class, if the mean stays finite.
    pub fn charge(&self, moments: &mut Moments, powers: impl IntoIterator<Item = f64>) -> bool {
        let loads = self.classes.iter().zip(powers).map(|(class, power)| (class.rows[0], power));
        let loads: Vec<_> = loads.filter(|&(_, power)| power > 0.0).collect();
        moments.include(self.part.shape, self.peak.node, self.peak.exponent, &loads)
    }

    pub fn explain(&self) -> String {
        let (data, class) = (self.part.ranges.data, &self.classes[0]);
        let (graph, first) = (data.graph(), name_row(data, self.part.id, class.rows[0] as usize));
        let (name, node) = (graph.variables[self.part.id].name, spell(graph, self.peak.node));
        let rows = match class.rows.len() - 1 {
            0 => first,
            others => format!("{first} and {} with its `{node}`", counted(others, "other row")),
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
pub(super) fn bounded_concentration(spike: &mut Spike, _: &mut Ledger) -> bool {
    let (&Component { ranges, shape, y, .. }, Peak { node, exponent, cap, .. }) =
        (spike.part, &spike.peak);
    let (node, exponent, cap) = (*node, *exponent, *cap);
    let bounded = |node, exponent| {
        ranges.of(shape, node, Detail::Rows).map(|range| range.power_is_bounded(exponent))
    };
    let mut safe = bounded(node, exponent);
    if let Some(cap) = cap {
        safe = safe.zip(&bounded(cap, 1.0), |a, b| a || b);
    }
    if safe.0.contains(&false) {
        // A mixture can have values that this component never gives.
        let [lower, upper] = spike.part.law.family.support.limits().map(|limit| limit.fixed);
        let is_left =
            |&row: &u32| !safe[row as usize] && (lower..=upper).contains(&y[row as usize]);
        let rows = spike.part.rows.iter().copied().filter(is_left).collect();
        let classes = Keys::up_to_a_factor(ranges.data, shape, node).partition(rows);
        spike.classes = classes.into_iter().map(Class::new).collect();
    }
    spike.classes.is_empty()
}

/// A density that peaks at the lower end of its support misses every value beyond that end.
pub(super) fn away_from_the_edge(spike: &mut Spike, _: &mut Ledger) -> bool {
    if matches!(spike.peak.centre, Centre::Edge) {
        let ([lower, _], y) =
            (spike.part.ranges.ends(spike.part.shape, &spike.part.law, Detail::Rows), spike.part.y);
        let beyond = |&&row: &&u32| lower[row as usize].upper.at < y[row as usize];
        discount(&mut spike.classes, spike.peak.decay, |rows, _| {
            rows.iter().filter(beyond).count()
        });
    }
    spike.classes.is_empty()
}

/// No witness is needed if κ has every moment.
pub(super) fn vanishing_prior(spike: &mut Spike, ledger: &mut Ledger) -> bool {
    spike.charge(&mut ledger.moments, std::iter::repeat(f64::INFINITY))
}

/// Rows that no centre fits exactly leave residuals that are bounded away from 0.
pub(super) fn unfittable_rows(spike: &mut Spike, _: &mut Ledger) -> bool {
    if let Some((form, link)) = spike.centre() {
        let design = Design::new(spike.part.ranges.data, spike.part.shape, &form);
        let mut witnesses = Witnesses::new(&design, spike.part.y, link);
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
pub(super) fn prior_moments(spike: &mut Spike, ledger: &mut Ledger) -> bool {
    spike.charge(&mut ledger.moments, spike.classes.iter().map(|class| class.power))
}

/// Whether light-tailed components share one κ, and there are more values than they have centres.
/// Then every component misses some one row, whose likelihood vanishes faster than any power.
pub(super) fn too_few_centres(parts: &[Component]) -> bool {
    let Some(first @ &Component { ranges, shape, y, ref rows, .. }) = parts.first() else {
        return false;
    };
    let is_shared = |node| Keys::of(ranges.data, shape, node).is_empty();
    let concentration = |part: &Component| {
        let peak =
            Peak::of(ranges, shape, &part.law, y).filter(|_| part.mixed && part.rows == *rows)?;
        let Centre::Location(centre, None) = peak.centre else { return None };
        (peak.decay.is_infinite() && is_shared(centre) && is_shared(peak.node)).then_some(peak.node)
    };
    let mut values = FxHashSet::default();
    concentration(first).is_some_and(|node| parts.iter().all(|part| concentration(part) == Some(node)))
        // Adding 0 turns −0 into 0.
        && rows.iter().any(|&row| values.insert((y[row as usize] + 0.0).to_bits()) && values.len() > parts.len())
}
