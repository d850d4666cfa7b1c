//! Rows whose likelihoods are integrable in their locations absorb flat coefficients, and each
//! deviation that they absorb too leaves 1 / sd.

use rustc_hash::FxHashMap;

use super::scales::{Test, Way, every_subset, is_among};
use crate::graph::{Law, Role};
use crate::guard::analysis::{
    Correlated, Kind, Linear, Location, Row, Scale, Statement, Unknown, constant, is_probability,
};
use crate::guard::bounded::{Peak, Witnesses};
use crate::guard::exact::{Dyadic, Ring};

/// The most correlated vectors that are tried.
const MOST_TRIED: usize = 12;

/// A model whose densities are bounded, apart from noise scales that have no other use.
pub(super) struct Pinning<'a> {
    linear: &'a Linear<'a>,
    /// Each such scale, and the position of its statement.
    noises: Vec<(Scale, usize)>,
    flat: usize,
}

impl<'a> Pinning<'a> {
    /// None unless only flat coefficients, noise and growing scales can have infinite prior mass.
    pub fn of(linear: &'a Linear<'a>) -> Option<Self> {
        let variables = linear.ranges.data.graph().variables;
        linear.others.iter().all(|&id| is_probability(&variables[id])).then_some(())?;
        let mut noises = Vec::new();
        for (at, statement) in linear.statements.iter().enumerate() {
            let Some(k) = Location::of(statement.law)?.scale else { continue };
            let range =
                linear.ranges.hull(variables[statement.id].shape, statement.law.arguments[k].node);
            if !range.power_is_bounded(-1.0) {
                noises.push((lone_noise(linear, statement)?, at));
            }
        }
        let model = Self { linear, noises, flat: linear.flat_columns().len() };
        let integrable = |&scale: &Scale| {
            model.is_noise(scale) || linear.exponent(&[scale], Way::Shrinking).is_positive()
        };
        let proper =
            linear.is_otherwise_proper() && linear.scales(Way::Shrinking)?.iter().all(integrable);
        proper.then_some(model)
    }

    fn is_noise(&self, scale: Scale) -> bool {
        self.noises.iter().any(|noise| noise.0 == scale)
    }

    /// Whether a column is flat, or is a deviation whose scale grows with `set`.
    fn widens(&self, set: &[Scale], column: Unknown) -> bool {
        let (linear, grows) = (self.linear, |part| is_among(part, set));
        let other = |(id, element): (usize, usize)| {
            linear.widths[id].as_ref().is_some_and(|width| width.parts(element).any(grows))
        };
        linear.spans(column, grows) || column.parameter(linear.ranges.data).is_some_and(other)
    }

    /// Whether `rows` make the evidence finite.
    pub fn holds(&self, rows: &[Row]) -> bool {
        self.try_rows(rows).is_some()
    }

    fn try_rows(&self, rows: &[Row]) -> Option<()> {
        let linear = self.linear;
        let mut scales = linear.heavy_scales(0)?;
        scales.retain(|&scale| !self.is_noise(scale));
        (linear.independent(rows, self.flat, |c| linear.is_flat(c)).len() == self.flat)
            .then_some(())?;
        let whole = self.whole_vectors(rows, &mut scales)?;
        let is_held = |column| linear.is_flat(column) || whole.contains(&column);
        let held = self.flat + whole.len();
        // Few rows are spent, so that the others are left to hold the noise.
        let mut few = Vec::new();
        if !self.noises.is_empty() {
            let sets = scales.chunks(1).chain([&scales[..]]);
            few.extend(sets.flat_map(|set| {
                linear.absorbing(set, rows, 0, held, |c| is_held(c) || self.widens(set, c))
            }));
            few.sort_unstable();
            few.dedup();
        }
        let rows = if self.noises.is_empty() { rows } else { &few };
        let test = |set: &[Scale]| match linear
            .outgrows(set, rows, 0, held, |c| is_held(c) || self.widens(set, c))
        {
            true => Test::Passes,
            false => Test::Unknown,
        };
        let passes = linear.independent(rows, held, is_held).len() == held
            && matches!(every_subset(&scales, rows.len(), test), Test::Passes);
        (passes && self.noises.iter().all(|&(scale, at)| self.holds_noise(scale, at, rows)))
            .then_some(())
    }

    /// The columns of correlated vectors that `rows` absorb whole, enough to take their sds out of
    /// `scales`. Each leaves 1 / Π sd, at the cost of |Ω|^(−1/2). Any fraction of that bound holds
    /// too, and under Lkj(η) the mean of |Ω|^(−q) is finite for q < η.
    fn whole_vectors(&self, rows: &[Row], scales: &mut Vec<Scale>) -> Option<Vec<Unknown>> {
        let (linear, data) = (self.linear, self.linear.ranges.data);
        let (mut columns, mut costs) = (Vec::new(), FxHashMap::<usize, Dyadic>::default());
        for vector in &linear.correlated {
            let Some(&scale) = scales.iter().find(|scale| scale.0 == vector.sd) else { continue };
            scales.retain(|scale| scale.0 != vector.sd);
            let beta = linear.exponent(&[scale], Way::Growing);
            let Role::Latent(Law::Lkj { shape }) = data.graph().variables[vector.correlation].role
            else {
                return None;
            };
            let cost = costs.entry(vector.correlation).or_default();
            *cost = cost.clone() + beta.clone();
            (Dyadic::of(2.0 * constant(data, &[], shape)?) + -cost.clone())
                .is_positive()
                .then_some(())?;
            let wanted = (0..MOST_TRIED)
                .find(|&count| (Dyadic::count(count) + -beta.clone()).is_positive())?;
            self.add_vectors(vector, wanted, rows, &mut columns)?;
        }
        Some(columns)
    }

    /// Tries the vectors that the most rows read.
    fn add_vectors(
        &self,
        vector: &Correlated,
        wanted: usize,
        rows: &[Row],
        columns: &mut Vec<Unknown>,
    ) -> Option<()> {
        let (linear, data) = (self.linear, self.linear.ranges.data);
        let length = data.slots(vector.sd).len();
        let mut counts = vec![0_usize; data.slots(vector.id).len() / length];
        for &(at, row) in rows {
            let terms = linear.statements[at as usize].design.terms.iter();
            let present =
                terms.filter(|term| term.reads(vector.id) && term.is_present(row as usize));
            present.for_each(|term| counts[term.elements[row as usize] as usize / length] += 1);
        }
        let mut groups: Vec<_> = (0..counts.len()).collect();
        groups.sort_by_key(|&group| std::cmp::Reverse(counts[group]));
        let mut absorbs = |&group: &usize| {
            let elements = group * length..(group + 1) * length;
            columns.extend(elements.map(|element| Unknown::of(data, vector.id, element as u32)));
            let count = self.flat + columns.len();
            let rank = linear
                .independent(rows, count, |c| linear.is_flat(c) || columns.contains(&c))
                .len();
            columns.truncate(columns.len() - if rank == count { 0 } else { length });
            rank == count
        };
        let found =
            groups.iter().take(MOST_TRIED).filter(|group| absorbs(group)).take(wanted).count();
        (found == wanted).then_some(())
    }

    /// Each of the n rows that are not `spent` is at most 1 / σ, which must outweigh β. As σ → 0
    /// each of the statement's N rows may be that large, but w misses among the n gain σ^(d w).
    fn holds_noise(&self, scale: Scale, at: usize, spent: &[Row]) -> bool {
        let (linear, statement) = (self.linear, &self.linear.statements[at]);
        let (shape, y) = (linear.ranges.data.graph().variables[statement.id].shape, statement.y);
        let left = |&row: &u32| spent.binary_search(&(at as u32, row)).is_err();
        let rows: Vec<_> = (0..y.len() as u32).filter(left).collect();
        let Some(peak) = Peak::of(linear.ranges, shape, statement.law, y) else { return false };
        let short = Dyadic::count(y.len()) + -linear.exponent(&[scale], Way::Shrinking);
        let enough = (short.over(&Dyadic::count(1)) / peak.decay).max(0.0) as usize + 1;
        let misses = Witnesses::new(&statement.design, y, statement.link()).misses(&rows, enough);
        let gain = Dyadic::count(misses) * Dyadic::of(peak.decay.min(1e18));
        (gain + -short).is_positive()
            && (Dyadic::count(rows.len()) + -linear.exponent(&[scale], Way::Growing)).is_positive()
    }
}

/// The one scale of a statement's noise, if nothing else reads it.
fn lone_noise(linear: &Linear, statement: &Statement) -> Option<Scale> {
    let [part] = &statement.noise.as_ref()?.0[..] else { return None };
    let id = part.read.as_ref()?.0;
    let effects = linear
        .kinds
        .iter()
        .filter_map(|kind| if let Kind::Normal(spread) = kind { Some(spread) } else { None });
    let spreads = effects.chain(linear.statements.iter().filter_map(|other| other.noise.as_ref()));
    let uses = spreads
        .flat_map(|spread| &spread.0)
        .filter(|part| part.read.as_ref().is_some_and(|read| read.0 == id));
    let lone = uses.count() == 1 && !linear.tangled[id] && linear.ranges.data.slots(id).len() == 1;
    (lone && !part.present.0.contains(&false)).then_some((id, 0))
}
