//! What the guard concludes about the evidence.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Inside, Suspect};

/// Where the evidence Z = ∫ likelihood × prior lies. A posterior exists only if it is `Finite`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// 0 < Z < ∞.
    Finite,
    /// Z = 0: the data are impossible under the model.
    Zero,
    /// Z = ∞: the posterior cannot be normalised.
    Infinite,
    /// Neither a rule nor the probe decides it.
    Undecided,
}

/// How firmly a [`Verdict`] is established.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Grade {
    /// By a theorem whose hypotheses were checked exactly.
    Proved,
    /// By a numerical probe, which can miss a remote mode or a narrow spike.
    Likely,
    /// Not at all.
    Undecided,
}

/// Whether a posterior exists, how firmly that is known, and why.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    evidence: Evidence,
    grade: Grade,
    reason: String,
    assumed: bool,
    #[serde(skip)]
    pub(crate) inside: Inside,
    /// If it is undecided although the prior's mass is finite: all that can make it infinite.
    #[serde(skip)]
    pub(crate) suspects: Option<Vec<Suspect>>,
}

impl Verdict {
    pub(crate) fn proved(evidence: Evidence, reason: String) -> Self {
        Self {
            evidence,
            grade: Grade::Proved,
            reason,
            assumed: false,
            inside: Inside::new(),
            suspects: None,
        }
    }

    /// Replaces an undecided verdict's conclusion with the probe's.
    pub(crate) fn probed(self, evidence: Evidence, reason: String) -> Self {
        let grade = if evidence == Evidence::Undecided { Grade::Undecided } else { Grade::Likely };
        Self { evidence, grade, reason, ..self }
    }

    pub(crate) fn overridden(self) -> Self {
        Self { assumed: true, ..self }
    }

    pub(super) fn starting_at(self, inside: Inside) -> Self {
        Self { inside, ..self }
    }

    pub(super) fn suspecting(self, suspects: Vec<Suspect>) -> Self {
        Self { suspects: Some(suspects), ..self }
    }

    pub(crate) fn undecided(reason: String) -> Self {
        Self { grade: Grade::Undecided, ..Self::proved(Evidence::Undecided, reason) }
    }

    /// Where the evidence lies.
    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// How firmly that is established.
    pub fn grade(&self) -> Grade {
        self.grade
    }

    /// Whether a fit was made only because of [`assume_finite`](crate::Settings::assume_finite).
    pub fn is_assumed(&self) -> bool {
        self.assumed
    }

    /// The argument, or else what could not be shown and what to do about it.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let likely = self.grade == Grade::Likely;
        let conclusion = match self.evidence {
            Evidence::Finite if likely => "the evidence is likely finite (not proved)",
            Evidence::Infinite if likely => "the evidence is likely infinite (not proved)",
            Evidence::Finite => "the evidence is positive and finite (proved)",
            Evidence::Zero => "the evidence is zero (proved), so there is no posterior",
            Evidence::Infinite => "the evidence is infinite (proved), so there is no posterior",
            Evidence::Undecided => "it is undecided whether a posterior exists",
        };
        if self.assumed {
            write!(f, "the evidence was assumed to be finite, although ")?;
        }
        write!(f, "{conclusion}: {}", self.reason)
    }
}

/// By what it says, since a saved one keeps no more.
impl PartialEq for Verdict {
    fn eq(&self, other: &Self) -> bool {
        (self.evidence, self.grade, &self.reason, self.assumed)
            == (other.evidence, other.grade, &other.reason, other.assumed)
    }
}
