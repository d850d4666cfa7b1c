//! One verdict over all of a fit's diagnostics.

use std::fmt;

use super::{Problem, Row, Variable};
use crate::diagnostics::{HEAVY_TAIL, Limits, MIN_DRAWS, e_bfmi, needed_ess};
use crate::fit::{Chain, Transition};
use crate::words::counted;
use crate::{Evidence, Fit, Grade, Verdict};

const LOW_E_BFMI: f64 = 0.3;
/// The share of draws that may hit the depth limit, which slows NUTS but does not bias it.
const SATURATED_SHARE: f64 = 0.01;

/// Whether a fit's draws can be trusted, and if not, why and what to do.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Health {
    problems: Vec<Problem>,
    chains: usize,
    length: usize,
    /// The guard's verdict, unless that is proved finite.
    caveat: Option<Verdict>,
}

/// What the checks read.
struct Checks<'a> {
    fit: &'a Fit,
    rows: &'a [Row],
    variables: &'a [Variable],
}

impl Health {
    /// Whether no check found a problem.
    pub fn is_healthy(&self) -> bool {
        self.problems.is_empty()
    }

    /// What is wrong, the most serious first, with at most one of each kind.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(super) fn of(fit: &Fit, rows: &[Row], variables: &[Variable]) -> Self {
        let checks = Checks { fit, rows, variables };
        let problems = [
            (!fit.is_complete).then_some(Problem::Incomplete),
            checks.non_finite(),
            checks.stuck(),
            checks.divergences(),
            fit.weight_tail.filter(|&k| k > HEAVY_TAIL).map(|k| Problem::HeavyWeights { k }),
            checks.r_hat(),
            checks.ess(),
            (fit.chain_length() < MIN_DRAWS).then_some(Problem::TooShort),
            checks.energy(),
            checks.tree_depth(),
        ];
        let verdict = &fit.verdict;
        let proved = (verdict.evidence(), verdict.grade()) == (Evidence::Finite, Grade::Proved);
        Self {
            problems: problems.into_iter().flatten().collect(),
            chains: fit.chains.len(),
            length: fit.chain_length(),
            caveat: (!proved).then(|| verdict.clone()),
        }
    }

    /// As in "4 chains of 1000 draws".
    pub(crate) fn run(&self) -> String {
        format!("{} of {}", counted(self.chains, "chain"), counted(self.length, "draw"))
    }

    /// Whether there is anything that a reader must not miss.
    pub(super) fn warns(&self) -> bool {
        !self.is_healthy() || self.caveat.is_some()
    }
}

impl Checks<'_> {
    fn non_finite(&self) -> Option<Problem> {
        let mut rows = self.rows.iter().filter(|row| !row.finite);
        Some(Problem::NonFinite { name: rows.next()?.name.clone(), count: 1 + rows.count() })
    }

    fn stuck(&self) -> Option<Problem> {
        let row = self.rows.iter().find(|row| !row.frozen.is_empty())?;
        let chains = row.frozen.iter().map(|chain| chain + 1).collect();
        Some(Problem::Stuck { name: row.name.clone(), chains })
    }

    fn divergences(&self) -> Option<Problem> {
        let count = self.transitions().filter(|transition| transition.divergent).count();
        (count > 0).then_some(Problem::Divergences { count })
    }

    fn r_hat(&self) -> Option<Problem> {
        let rows = self.rows_beyond(|row, limits| row.r_hat > limits.r_hat(row.ess()));
        let worst = rows.iter().max_by(|a, b| a.r_hat.total_cmp(&b.r_hat))?;
        Some(Problem::RHat { name: worst.name.clone(), r_hat: worst.r_hat, count: rows.len() })
    }

    fn ess(&self) -> Option<Problem> {
        let asked = self.fit.settings.min_ess.unwrap_or(0.0);
        let needed = needed_ess(self.fit.chains.len()).max(asked);
        let short = |row: &&Row| !row.is_redrawn && row.ess() < needed;
        // Chance excuses a few elements of a large variable, but not most of them.
        let mostly_short = |variable: &Variable| {
            2 * self.rows[variable.rows.clone()].iter().filter(short).count() > variable.rows.len()
        };
        let beyond = self.rows_beyond(|row, limits| row.ess() < limits.ess().max(asked));
        if beyond.is_empty() && !self.variables.iter().any(mostly_short) {
            return None;
        }
        let worst = self.rows.iter().filter(short).min_by(|a, b| a.ess().total_cmp(&b.ess()))?;
        let count = self.rows.iter().filter(short).count();
        Some(Problem::LowEss { name: worst.name.clone(), ess: worst.ess(), needed, count })
    }

    fn energy(&self) -> Option<Problem> {
        let of_chain = |chain: &Chain| {
            e_bfmi(&chain.transitions.iter().map(|step| step.energy).collect::<Vec<_>>())
        };
        let low = self.fit.chains.iter().map(of_chain).zip(1..).filter(|&(e, _)| e < LOW_E_BFMI);
        let (e_bfmi, chain) = low.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Problem::LowEnergy { chain, e_bfmi })
    }

    fn tree_depth(&self) -> Option<Problem> {
        let count = self.transitions().filter(|transition| transition.saturated).count();
        let problem = Problem::TreeDepth { count, max_depth: self.fit.settings.max_depth };
        (count as f64 > SATURATED_SHARE * self.fit.draw_count() as f64).then_some(problem)
    }

    fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.fit.chains.iter().flat_map(|chain| &chain.transitions)
    }

    /// The rows that fail a test against their variable's limits.
    fn rows_beyond(&self, fails: impl Fn(&Row, &Limits) -> bool) -> Vec<&Row> {
        let mut beyond = Vec::new();
        for variable in self.variables {
            let limits = Limits::new(self.fit.chains.len(), variable.elements);
            beyond.extend(
                self.rows[variable.rows.clone()]
                    .iter()
                    .filter(|row| !row.is_redrawn && fails(row, &limits)),
            );
        }
        beyond
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.run();
        if self.is_healthy() {
            write!(f, "Healthy: {run} passed every check.")?;
        } else {
            write!(f, "WARNING: do not rely on this fit ({run}).")?;
        }
        self.problems.iter().try_for_each(|problem| write!(f, "\n  - {problem}"))?;
        match &self.caveat {
            Some(verdict) => write!(f, "\nWARNING from the guard: {verdict}"),
            None => Ok(()),
        }
    }
}
