//! Rule G: Normal observations whose means are linear in flat coefficients and Normal deviations.
//!
//! With those integrated out, the likelihood is a determinant and a quadratic form in the scales.
//! Its integral is finite if and only if it converges as each set of scales grows, and shrinks.
//! Any noise has a density of order 1 / scale near its location, so a failure holds for any.

use super::scales::{Test, Way, every_subset, is_among, worst};
use super::{finite, infinite};
use crate::distributions::{LogNormal, Normal};
use crate::guard::analysis::{
    Echelon, Keys, Kind, Linear, Reduced, Row, Scale, Unknown, is_one_of,
};
use crate::guard::bounded::Witnesses;
use crate::guard::exact::{Dyadic, Interval};
use crate::guard::{Subject, Verdict, name_row};

/// Rows of one statement whose noise has the same parts.
struct Class {
    statement: usize,
    parts: Vec<Option<Scale>>,
    rows: Vec<u32>,
}

struct Gaussian<'a> {
    linear: &'a Linear<'a>,
    classes: Vec<Class>,
    rows: usize,
    /// The number of flat coefficients, which are independent.
    flat: usize,
}

pub(in crate::guard) fn gaussian_linear_model(subject: &Subject) -> Option<Verdict> {
    let model = Gaussian::of(subject.linear()?)?;
    let tests = [Gaussian::growing, Gaussian::shrinking];
    match worst(tests.iter().map(|test| test(&model).unwrap_or(Test::Unknown))) {
        Test::Fails(reason) => infinite(reason),
        Test::Passes if model.is_gaussian() && model.linear.is_otherwise_proper() => finite(
            "the model is Gaussian and linear, the data identify any flat coefficients, and the \
             integral converges as each set of scales grows or shrinks"
                .to_owned(),
        ),
        _ => None,
    }
}

impl<'a> Gaussian<'a> {
    fn of(linear: &'a Linear<'a>) -> Option<Self> {
        let mut classes = Vec::new();
        for (at, statement) in linear.statements.iter().enumerate() {
            let noise = statement.noise.as_ref()?;
            let mut keys = Keys::default();
            for part in &noise.0 {
                keys.add(part.present.map(u64::from));
                part.read.iter().for_each(|(_, elements)| keys.add(elements.map(u64::from)));
            }
            for rows in keys.partition((0..statement.y.len() as u32).collect()) {
                let parts = noise.parts(rows[0] as usize).collect();
                classes.push(Class { statement: at, parts, rows });
            }
        }
        let (rows, flat) = (linear.rows(), linear.flat_columns().len());
        let identified = linear.independent(&rows, flat, |c| linear.is_flat(c)).len() == flat;
        let model = Self { linear, classes, rows: rows.len(), flat };
        identified.then_some(model)
    }

    fn is_gaussian(&self) -> bool {
        let mut families = self.linear.statements.iter().map(|statement| statement.law.family);
        self.linear.others.is_empty()
            && families.all(|family| is_one_of!(family, Normal, LogNormal))
    }

    fn rows_where(&self, wanted: impl Fn(&[Option<Scale>]) -> bool) -> Vec<Row> {
        let classes = self.classes.iter().filter(|class| wanted(&class.parts));
        classes.flat_map(|c| c.rows.iter().map(|&row| (c.statement as u32, row))).collect()
    }

    /// A scale with β < 0 can only help a set to pass.
    fn growing(&self) -> Option<Test> {
        let mut scales = self.linear.scales(Way::Growing)?;
        scales.retain(|&scale| !self.linear.exponent(&[scale], Way::Growing).is_negative());
        Some(every_subset(&scales, self.rows, |set| self.grows(set).unwrap_or(Test::Unknown)))
    }

    /// Σβ < rank[X, Z] − rank X. A row whose noise grows adds 1 to the rank.
    fn grows(&self, set: &[Scale]) -> Option<Test> {
        let rows = self.rows_where(|parts| !parts.iter().any(|&part| is_among(part, set)));
        self.linear.grows(set, &rows, self.rows - rows.len(), self.flat)
    }

    /// A scale whose own rows cannot be fitted makes every set that holds it pass. If that leaves
    /// no row whose noise can vanish, the test is Σα > 0, which single scales decide.
    fn shrinking(&self) -> Option<Test> {
        let mut scales = self.linear.scales(Way::Shrinking)?;
        for (at, statement) in self.linear.statements.iter().enumerate() {
            let mut witnesses = Witnesses::new(&statement.design, statement.y, statement.link());
            for class in self.classes.iter().filter(|class| class.statement == at) {
                if let [Some(scale)] = class.parts[..]
                    && witnesses.misses(&class.rows, 1) > 0
                {
                    scales.retain(|&other| other != scale);
                }
            }
        }
        let test = |set: &[Scale]| self.shrinks(set).unwrap_or(Test::Unknown);
        Some(if self.silenced(&scales).is_empty() {
            worst(scales.chunks(1).map(test))
        } else {
            every_subset(&scales, self.rows, test)
        })
    }

    /// The rows whose noise vanishes with `set`.
    fn silenced(&self, set: &[Scale]) -> Vec<Row> {
        self.rows_where(|parts| parts.iter().all(|&part| is_among(part, set)))
    }

    /// What is left cannot fit the silenced rows, or Σα exceeds the number that it fits for free.
    fn shrinks(&self, set: &[Scale]) -> Option<Test> {
        let (linear, rows) = (self.linear, self.silenced(set));
        let alpha = linear.exponent(set, Way::Shrinking);
        let passes =
            |rank: usize| (alpha.clone() + -Dyadic::count(rows.len() - rank)).is_positive();
        let left = |column| linear.spans(column, |part| !is_among(part, set));
        let remains = |column| left(column) || !matches!(linear.kind(column).0, Kind::Normal(_));
        let fits = self.fits(&rows, remains);
        if fits == Some(false) || passes(linear.independent(&rows, rows.len(), left).len()) {
            return Some(Test::Passes);
        }
        // A heavy-tailed density is at least a multiple of a Normal one.
        let free = |column| left(column) || matches!(linear.kind(column).0, Kind::Heavy);
        if !linear.isolates(set) {
            return None;
        }
        if linear.independent(&rows, rows.len(), free).len() == rows.len() {
            return (!passes(rows.len())).then(|| Test::Fails(linear.explain_plateau(set)));
        }
        let other = |column| column != Unknown::RESPONSE && remains(column) && !free(column);
        let explicit = rows.iter().all(|&row| linear.row::<Interval>(row, other).is_empty());
        (fits? && explicit && !passes(linear.exactly(&rows, free)?.rank()))
            .then(|| Test::Fails(self.explain_spike(set, &rows)))
    }

    /// Whether these columns fit the rows exactly, if that can be told.
    fn fits(&self, rows: &[Row], wanted: impl Fn(Unknown) -> bool) -> Option<bool> {
        let linear = self.linear;
        if rows.iter().any(|&(at, _)| linear.statements[at as usize].link().is_some()) {
            return self.fits_by_ties(rows, wanted).then_some(true);
        }
        let mut echelon = Echelon::exact();
        for &row in rows {
            match echelon.push(0, linear.row(row, &wanted)) {
                Reduced::Contradiction(_) => return Some(false),
                Reduced::OutOfWork => return self.overdetermined(rows, wanted).then_some(false),
                _ => {}
            }
        }
        Some(true)
    }

    /// ln y is rounded, but ties are not: whether the rows are fitted whatever each distinct y is.
    fn fits_by_ties(&self, rows: &[Row], wanted: impl Fn(Unknown) -> bool) -> bool {
        let (mut echelon, mut values) = (Echelon::exact(), rustc_hash::FxHashMap::default());
        rows.iter().all(|&(at, row)| {
            let (statement, count) = (&self.linear.statements[at as usize], values.len());
            let value = (statement.link(), statement.y[row as usize].to_bits());
            let Some(own) =
                Unknown::RESPONSE.copy(*values.entry(value).or_insert(count), rows.len())
            else {
                return false;
            };
            let mut equation = statement.design.equation::<Dyadic>(row as usize, 0.0);
            equation.entries.retain(|&(column, _)| wanted(column));
            equation.entries.push((own, equation.scale));
            equation.entries.sort_by_key(|entry| entry.0);
            let reduced = echelon.push(0, equation.entries);
            let last = echelon.last_pivot().is_some_and(Unknown::is_a_response);
            matches!(reduced, Reduced::Independent | Reduced::Redundant) && !last
        })
    }

    /// Whether [W y] has a greater rank than W has columns, which residues can show.
    fn overdetermined(&self, rows: &[Row], wanted: impl Fn(Unknown) -> bool) -> bool {
        let (mut echelon, mut columns) =
            (Echelon::new(rows.len()), rustc_hash::FxHashSet::default());
        rows.iter().any(|&row| {
            let unknowns = |column| column != Unknown::RESPONSE && wanted(column);
            columns.extend(self.linear.row::<Interval>(row, unknowns).iter().map(|entry| entry.0));
            let reduced = echelon.push(0, self.linear.row(row, &wanted));
            matches!(reduced, Reduced::Contradiction(_)) && echelon.rank() == columns.len()
        })
    }

    fn explain_spike(&self, set: &[Scale], rows: &[Row]) -> String {
        let (linear, (at, row)) = (self.linear, rows[0]);
        format!(
            "the integral diverges as {}, because the model can fit {} and {} \
             exactly, as happens with tied or computed values. Use a prior that vanishes there, \
             such as LogNormal or InverseGamma, or add a known rounding error to the sd",
            linear.spell_limit(set, Way::Shrinking),
            name_row(linear.ranges.data, linear.statements[at as usize].id, row as usize),
            crate::words::counted(rows.len() - 1, "other row")
        )
    }
}
