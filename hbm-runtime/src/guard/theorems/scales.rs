//! Sets of scales that grow or shrink together, which rules G and R both test.

use super::list;
use crate::guard::analysis::{Kind, Linear, Row, Scale, Unknown, steep};
use crate::guard::exact::{Dyadic, Ring};

/// Beyond this many scales, a rule does not apply.
const MOST_SCALES: usize = 2000;
/// Every subset is tested of at most this many scales, and only while the rows read stay this few.
const MOST_ENUMERATED: usize = 10;
const MOST_ROWS_READ: usize = 4_000_000;

/// The ends of a scale's range, as positions in its exponents.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Shrinking,
    Growing,
}

/// Whether the integral converges as one set of scales runs one way.
pub(super) enum Test {
    Passes,
    /// With the reason.
    Fails(String),
    Unknown,
}

impl Linear<'_> {
    /// Every scale whose prior does not vanish faster than every power this way, in order.
    pub(super) fn scales(&self, way: Way) -> Option<Vec<Scale>> {
        let is_steep =
            |id| (self.exponent(&[(id, 0)], way).abs() * Dyadic::of(1e9) + -steep()).is_positive();
        let ids = (0..self.kinds.len()).filter(|&id| self.scalings[id].is_some() && !is_steep(id));
        let of = |id| (0..self.ranges.data.slots(id).len() as u32).map(move |k| (id, k));
        Some(ids.flat_map(of).collect::<Vec<_>>()).filter(|scales| scales.len() <= MOST_SCALES)
    }

    /// Σα or Σβ.
    pub(super) fn exponent(&self, set: &[Scale], way: Way) -> Dyadic {
        let scalings = set.iter().filter_map(|&(id, _)| self.scalings[id].as_ref());
        scalings.map(|scaling| scaling.exponents[way as usize].clone()).sum()
    }

    /// Whether a failed test proves anything: the scales must have no other effect.
    pub(super) fn isolates(&self, set: &[Scale]) -> bool {
        set.iter().all(|&(id, _)| !self.tangled[id])
            && !self.kinds.iter().any(|kind| matches!(kind, Kind::HalfFlat))
    }

    /// Whether a column is flat, or is a deviation one of whose sd's parts is wanted.
    pub(super) fn spans(&self, column: Unknown, wanted: impl Fn(Option<Scale>) -> bool) -> bool {
        match self.kind(column) {
            (Kind::Normal(spread), element) => spread.parts(element).any(wanted),
            _ => self.is_flat(column),
        }
    }

    /// The scales whose priors lack a moment of this order.
    pub(super) fn heavy_scales(&self, moment: usize) -> Option<Vec<Scale>> {
        let mut scales = self.scales(Way::Growing)?;
        scales.retain(|&s| {
            !(self.exponent(&[s], Way::Growing) + Dyadic::count(moment)).is_negative()
        });
        Some(scales)
    }

    /// As many of `rows` as `outgrows` needs that are independent in [X, Z].
    pub(super) fn absorbing(
        &self,
        set: &[Scale],
        rows: &[Row],
        covered: usize,
        held: usize,
        wanted: impl Fn(Unknown) -> bool,
    ) -> Vec<Row> {
        let beta = self.exponent(set, Way::Growing).over(&Dyadic::count(1));
        let enough = held.saturating_add(if set.is_empty() { 0 } else { (beta + 1.01) as usize });
        self.independent(rows, enough.saturating_sub(covered), wanted)
    }

    /// Whether `covered` + rank[X, Z] − `held` > Σβ on `rows`, for the deviations Z of `set`. X is
    /// the `held` columns, which include the flat ones, and both are `wanted`.
    pub(super) fn outgrows(
        &self,
        set: &[Scale],
        rows: &[Row],
        covered: usize,
        held: usize,
        wanted: impl Fn(Unknown) -> bool,
    ) -> bool {
        let rank = self.absorbing(set, rows, covered, held, wanted).len();
        let needed = Dyadic::count(held) + self.exponent(set, Way::Growing);
        (Dyadic::count(covered + rank) + -needed).is_positive()
    }

    /// Whether Σβ < `covered` + rank[X, Z] − rank X on `rows`, where X has `flat` independent columns.
    pub(super) fn grows(
        &self,
        set: &[Scale],
        rows: &[Row],
        covered: usize,
        flat: usize,
    ) -> Option<Test> {
        let wanted = |column| self.spans(column, |part| is_among(part, set));
        if self.outgrows(set, rows, covered, flat, wanted) {
            return Some(Test::Passes);
        }
        let freedom = covered + self.exactly(rows, wanted)?.rank() - flat;
        let beta = self.exponent(set, Way::Growing);
        if (Dyadic::count(freedom) + -beta.clone()).is_positive() {
            return Some(Test::Passes);
        }
        self.isolates(set).then(|| {
            Test::Fails(format!(
                "the integral diverges as {}: the data leave {} of freedom for that, and the \
                 prior needs more than {}. Use a proper prior, such as HalfNormal on the sd, or \
                 more groups or rows",
                self.spell_limit(set, Way::Growing),
                crate::words::counted(freedom, "degree"),
                beta.over(&Dyadic::count(1))
            ))
        })
    }

    /// "`tau` → 0", or "`tau` → 0 and `sigma` → 0 together", in terms of the parameters.
    pub(super) fn spell_limit(&self, set: &[Scale], way: Way) -> String {
        let data = self.ranges.data;
        let limits = list(set.iter().map(|&(id, element)| {
            let direct = self.scalings[id].as_ref().is_some_and(|scaling| scaling.power > 0.0);
            let real = data.graph().variables[id].scalar_law().map(|law| law.family.support.lower);
            let limit = match (direct == (way == Way::Growing), real) {
                (true, _) => "∞",
                (false, Some(crate::End::Unbounded)) => "−∞",
                (false, _) => "0",
            };
            format!("`{}` → {limit}", data.element_name(id, element as usize))
        }));
        if set.len() > 1 { limits + " together" } else { limits }
    }

    /// Why a set of scales with Σα ≤ 0 fails where the likelihood has a positive limit.
    pub(super) fn explain_plateau(&self, set: &[Scale]) -> String {
        format!(
            "the integral diverges as {}: the likelihood tends to a positive limit, and the prior \
             has infinite mass there, as 1/sd has at 0. Use HalfNormal or HalfFlat on the sd",
            self.spell_limit(set, Way::Shrinking)
        )
    }
}

/// `set` is in order.
pub(super) fn is_among(part: Option<Scale>, set: &[Scale]) -> bool {
    part.is_some_and(|scale| set.binary_search(&scale).is_ok())
}

/// Tests the nonempty subsets of `scales`, smallest first. If they are too many it tests only
/// single scales and the whole, which can fail but not pass.
pub(super) fn every_subset(scales: &[Scale], rows: usize, test: impl Fn(&[Scale]) -> Test) -> Test {
    let complete = scales.len() <= 2
        || (scales.len() <= MOST_ENUMERATED && rows << scales.len() <= MOST_ROWS_READ);
    let mut sets: Vec<Vec<Scale>> = if complete {
        let members = |mask: usize| (0..scales.len()).filter(move |k| mask >> k & 1 == 1);
        (1..1 << scales.len()).map(|mask| members(mask).map(|k| scales[k]).collect()).collect()
    } else {
        let single = scales.iter().take(MOST_ROWS_READ / rows.max(1)).map(|&scale| vec![scale]);
        single.chain([scales.to_vec()]).collect()
    };
    sets.sort_by_key(Vec::len);
    worst(sets.iter().map(|set| test(set)).chain((!complete).then_some(Test::Unknown)))
}

/// The first failure, or else whether all pass.
pub(super) fn worst(tests: impl IntoIterator<Item = Test>) -> Test {
    let mut outcome = Test::Passes;
    for test in tests {
        match test {
            Test::Fails(_) => return test,
            Test::Unknown => outcome = test,
            Test::Passes => {}
        }
    }
    outcome
}
