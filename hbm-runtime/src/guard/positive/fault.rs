//! Why a row's density is 0, or may be, and how to say so.

use crate::data::spell;
use crate::graph::{NodeId, Role, VariableId};
use crate::guard::analysis::{Ranges, law_name};
use crate::guard::name_row;

/// Whether something holds almost surely, fails almost surely, or neither is known.
pub(super) type Truth = Option<bool>;

pub(super) fn truth(holds: bool, fails: bool) -> Truth {
    (holds || fails).then_some(holds)
}

/// What might settle a fault that is not certain, hardest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    Other,
    /// An observation is at an end of its support, where the density may be infinite.
    Pole,
    /// An end of an observation's support moves with the parameters.
    Moving,
    /// The density is infinite almost surely. Z is too, unless another density is 0.
    Infinite,
}

#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub row: usize,
    pub cause: Cause,
    pub certain: bool,
    pub doubt: Doubt,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// An argument is not what it must be.
    Argument { node: NodeId, name: &'static str, must_be: &'static str },
    /// The ends of the support are in the wrong order.
    EmptySupport,
    /// The observation is outside the widest support, which has these ends.
    Outside([f64; 2]),
    /// The observation is at an end of a density's support.
    Edge,
    /// It is at an end where the density is infinite if this shape is below 1.
    Pole(NodeId),
    /// This argument is at an end of its domain, which rules the observation out.
    Degenerate { node: NodeId, name: &'static str },
    /// A censoring interval, which has this upper end, holds nothing.
    EmptyInterval(NodeId),
    /// These two cutpoints do not ascend.
    Unordered([NodeId; 2]),
    /// A vector has the first sum, and needs the second.
    Total([f64; 2]),
}

impl Fault {
    /// None if it holds.
    pub fn unless(holds: Truth, row: usize, cause: Cause, doubt: Doubt) -> Option<Self> {
        (holds != Some(true)).then_some(Self { row, cause, certain: holds.is_some(), doubt })
    }

    /// The first certain fault, or else the first of the hardest doubts.
    pub fn worst(faults: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut worst: Option<Self> = None;
        for fault in faults.into_iter().flatten() {
            if fault.certain {
                return Some(fault);
            }
            worst = worst.filter(|worst| worst.doubt <= fault.doubt).or(Some(fault));
        }
        worst
    }

    pub fn explain(self, ranges: &Ranges, id: VariableId) -> String {
        let (data, graph) = (ranges.data, ranges.data.graph());
        let (variable, row) = (&graph.variables[id], name_row(data, id, self.row));
        let (family, text) = (law_name(variable), |node| spell(graph, node));
        let value = match variable.role {
            Role::Observed(column, _) | Role::ObservedVector(column, _) => {
                data.column(column)[self.row]
            }
            _ => f64::NAN,
        };
        let either = |certain, doubtful| if self.certain { certain } else { doubtful };
        match self.cause {
            Cause::Argument { node, name, must_be } => format!(
                "the {name} of {family} must be {must_be}, but in {row} it is `{}`, which {}",
                text(node),
                either(
                    "never is. Check that row's data",
                    "was not shown to be so. Give its parameters priors with a narrower support, or \
                     use a link such as `exp` or `inv_logit`"
                )
            ),
            Cause::Outside([lower, upper]) if self.certain => format!(
                "{row} is {value}, but its {family} distribution only gives values from {lower} to \
                 {upper}. Correct the value, or use a distribution that allows it"
            ),
            Cause::Outside(_) => format!(
                "the support of {row} moves with the parameters, and it was not shown that they can \
                 put every observation inside its own. Use priors that keep {value} inside, or a \
                 distribution with a fixed support"
            ),
            Cause::Edge => format!(
                "{row} is {value}, at the end of the support of {family}, where its density {}. If \
                 the value was rounded, move it inside; if not, use a distribution that allows it",
                either("is 0", "may be 0 or infinite")
            ),
            Cause::Pole(shape) => format!(
                "{row} is {value}, at the end of the support of {family}, where its density is \
                 infinite whenever `{}` is below 1, as the prior {}. If the value was rounded, move \
                 it inside; if not, use a distribution that allows it",
                text(shape),
                if self.doubt == Doubt::Infinite { "allows" } else { "may allow" }
            ),
            Cause::Degenerate { node, name } => format!(
                "{row} is {value}, which {family} cannot give when its {name} is at the end of its \
                 range, as `{}` {} there. Check that row's data",
                text(node),
                either("is", "may be")
            ),
            Cause::EmptySupport => format!(
                "the lower end of {family} in {row} {} below its upper end. Write the upper end as \
                 the lower end plus a positive width",
                either("is never", "was not shown to be always")
            ),
            Cause::EmptyInterval(upper) => format!(
                "{row} is censored to the interval from {value} to `{}`, which {} empty. Check that \
                 row's data",
                text(upper),
                either("is", "may be")
            ),
            Cause::Unordered([lower, upper]) => format!(
                "the cutpoints of {row} must ascend, but `{}` {} below `{}`. Give them an \
                 `.ordered()` prior",
                text(lower),
                either("is never", "was not shown to be"),
                text(upper)
            ),
            Cause::Total([sum, needed]) => format!(
                "the vector that starts at {row} sums to {sum}, but {family} only gives vectors that \
                 sum to {needed}. Check that vector's data"
            ),
        }
    }
}
