//! What the guard concludes about the evidence.

use std::fmt;

/// Where the evidence Z = ∫ likelihood × prior lies. A posterior exists only if it is `Finite`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// 0 < Z < ∞.
    Finite,
    /// Z = 0: the data are impossible under the model.
    Zero,
    /// Z = ∞: the posterior cannot be normalised.
    Infinite,
    /// No rule decides it.
    Undecided,
}

/// How firmly a [`Verdict`] is established.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grade {
    /// By a theorem whose hypotheses were checked exactly.
    Proved,
    /// Not at all.
    Undecided,
}

/// Whether a posterior exists, how firmly that is known, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    evidence: Evidence,
    grade: Grade,
    reason: String,
}

impl Verdict {
    pub(crate) fn proved(evidence: Evidence, reason: String) -> Self {
        Self { evidence, grade: Grade::Proved, reason }
    }

    pub(crate) fn undecided(reason: String) -> Self {
        Self { evidence: Evidence::Undecided, grade: Grade::Undecided, reason }
    }

    /// Where the evidence lies.
    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// How firmly that is established.
    pub fn grade(&self) -> Grade {
        self.grade
    }

    /// The argument, or else what could not be shown and what to do about it.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conclusion = match self.evidence {
            Evidence::Finite => "the evidence is positive and finite (proved)",
            Evidence::Zero => "the evidence is zero (proved), so there is no posterior",
            Evidence::Infinite => "the evidence is infinite (proved), so there is no posterior",
            Evidence::Undecided => "it is undecided whether a posterior exists",
        };
        write!(f, "{conclusion}: {}", self.reason)
    }
}
