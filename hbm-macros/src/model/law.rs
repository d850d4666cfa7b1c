//! The right side of `~`, as a tree of distributions.

use super::catalogue::{Builtin, Domain, End, Measure};
use super::{Argument, ColumnId, Dag, NodeId, PlateId, VariableId};
use crate::errors::Place;

#[derive(Clone)]
pub struct Law {
    pub family: Family,
    pub place: Place,
    /// The distributions that it modifies, mixes or chooses between.
    pub parts: Vec<Law>,
    /// Its own arguments, which at run time follow those of its parts.
    pub arguments: Vec<Argument>,
}

#[derive(Clone)]
pub enum Family {
    Builtin(&'static Builtin),
    /// A type of the user's.
    Own(syn::Path),
    /// One weight, or log weight, for each member of a fixed plate.
    Categorical {
        plate: PlateId,
        first: usize,
        logit: bool,
    },
    /// A predictor, and then the cutpoints.
    OrderedLogistic,
    /// The ends that it has.
    Truncated {
        lower: bool,
        upper: bool,
    },
    /// Any upper end, and then a condition. Lowering takes the condition away.
    Censored(Censoring),
    /// A probability, which lowering turns into log odds.
    ZeroInflated,
    /// The same.
    Hurdle,
    /// A weight for each part. Lowering leaves two parts, and the log odds of the first.
    Mixture,
    /// A condition and two parts. Lowering leaves none.
    If,
    Joint(Joint),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Censoring {
    Left,
    Right,
    Interval,
}

/// A distribution of a whole vector, or of a matrix.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    MvNormal { correlation: VariableId },
    MvStudentT { correlation: VariableId },
    Dirichlet,
    Multinomial,
    Ordered,
    Field(Field),
    Lkj,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    SumToZero,
    RandomWalk,
    Ar1,
    Icar { edges: [ColumnId; 2] },
}

impl Law {
    pub fn new(family: Family, place: Place, parts: Vec<Law>, nodes: &[NodeId]) -> Self {
        let arguments = nodes.iter().map(|&node| Argument { node, place }).collect();
        Self { family, place, parts, arguments }
    }

    /// Every law in its tree, each after its parts.
    pub fn tree(&self) -> Vec<&Law> {
        self.parts.iter().flat_map(Law::tree).chain([self]).collect()
    }

    pub fn own_nodes(&self) -> Vec<NodeId> {
        self.arguments.iter().map(|argument| argument.node).collect()
    }

    /// The arguments of its whole tree, in the runtime's order.
    pub fn nodes(&self) -> Vec<NodeId> {
        self.tree().into_iter().flat_map(Law::own_nodes).collect()
    }

    pub fn map_nodes(&mut self, change: &mut dyn FnMut(NodeId) -> NodeId) {
        self.parts.iter_mut().for_each(|part| part.map_nodes(change));
        self.arguments.iter_mut().for_each(|argument| argument.node = change(argument.node));
    }

    pub fn joint(&self) -> Option<Joint> {
        match self.family {
            Family::Joint(joint) => Some(joint),
            _ => None,
        }
    }

    /// The first distribution in it that has no parts.
    pub fn base(&self) -> &Law {
        self.parts.first().map_or(self, Law::base)
    }

    /// None if only the Rust compiler can tell.
    pub fn measure(&self) -> Option<Measure> {
        match self.family {
            Family::Builtin(builtin) => Some(builtin.measure),
            Family::Own(_) => None,
            Family::Categorical { .. }
            | Family::OrderedLogistic
            | Family::Joint(Joint::Multinomial) => Some(Measure::Mass),
            Family::Joint(_) => Some(Measure::Density),
            _ => self.parts.iter().find_map(Law::measure),
        }
    }

    pub fn is_discrete(&self) -> bool {
        self.measure() == Some(Measure::Mass)
    }

    /// The plate whose members it picks.
    pub fn categories(&self) -> Option<PlateId> {
        match self.base().family {
            Family::Categorical { plate, .. } => Some(plate),
            _ => None,
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        let name = match &self.family {
            Family::Builtin(builtin) => builtin.name,
            Family::Own(path) => {
                return path.segments.last().map_or(String::new(), |last| last.ident.to_string());
            }
            Family::Categorical { .. } => "Categorical",
            Family::OrderedLogistic => "OrderedLogistic",
            Family::Truncated { .. } => "truncated",
            Family::Censored(Censoring::Left) => "left_censored",
            Family::Censored(Censoring::Right) => "right_censored",
            Family::Censored(Censoring::Interval) => "interval_censored",
            Family::ZeroInflated => "zero_inflated",
            Family::Hurdle => "hurdle",
            Family::Mixture => "Mixture",
            Family::If => "if",
            Family::Joint(joint) => joint.name(),
        };
        name.to_owned()
    }

    /// The name and domain of one of its own arguments, as the user writes it.
    pub fn parameter(&self, position: usize) -> (&'static str, Domain) {
        match self.family {
            Family::Builtin(builtin) => builtin.arguments[position],
            Family::Joint(joint) => super::catalogue::joint(joint.name())
                .map_or(("argument", Domain::Real), |row| row.arguments[position]),
            Family::Categorical { .. } | Family::Mixture => ("weight", Domain::NonNegative),
            Family::ZeroInflated | Family::Hurdle => ("probability", Domain::Probability),
            _ => ("argument", Domain::Real),
        }
    }

    /// Whether one of its own arguments is an end of its support.
    pub fn is_end(&self, position: usize) -> bool {
        match self.family {
            Family::Builtin(builtin) => builtin.support.contains(&End::Argument(position)),
            _ => matches!(self.family, Family::Truncated { .. }),
        }
    }

    /// Its lowest and highest values, infinite where it has none. None if that depends on data,
    /// on parameters or on a type of the user's.
    pub fn ends(&self, dag: &Dag) -> [Option<f64>; 2] {
        let value = |position: usize| dag.value(self.arguments[position].node);
        let count = self.arguments.len();
        let inner = || self.parts[0].ends(dag);
        let both = |a: Option<f64>, b: Option<f64>, pick: fn(f64, f64) -> f64| Some(pick(a?, b?));
        match self.family {
            Family::Builtin(builtin) => builtin.support.map(|end| match end {
                End::At(end) => Some(end),
                End::Argument(position) => value(position),
            }),
            Family::Categorical { first, .. } => [first, first + count - 1].map(|k| Some(k as f64)),
            Family::OrderedLogistic => [Some(1.0), Some(count as f64)],
            Family::Truncated { lower, upper } => {
                let [from, to] = inner();
                let from = if lower { both(from, value(0), f64::max) } else { from };
                [from, if upper { both(to, value(count - 1), f64::min) } else { to }]
            }
            Family::ZeroInflated | Family::Hurdle => [Some(0.0), inner()[1]],
            Family::Censored(_) | Family::Joint(Joint::Ordered) => inner(),
            Family::Mixture | Family::If => self
                .parts
                .iter()
                .map(|part| part.ends(dag))
                .fold(inner(), |[a, b], [c, d]| [both(a, c, f64::min), both(b, d, f64::max)]),
            Family::Joint(Joint::Dirichlet) => [Some(0.0), Some(1.0)],
            Family::Own(_) | Family::Joint(Joint::Lkj | Joint::Multinomial) => [None; 2],
            Family::Joint(_) => [Some(f64::NEG_INFINITY), Some(f64::INFINITY)],
        }
    }

    /// Whether its values are counts up to a limit that is free of parameters.
    pub fn has_few_values(&self, dag: &Dag) -> bool {
        let is_known = |argument: &Argument| !dag.has_parameter(argument.node);
        match self.family {
            Family::Truncated { upper: true, .. } => {
                self.is_discrete() && self.arguments.iter().all(is_known)
            }
            Family::Builtin(builtin) => {
                self.is_discrete() && builtin.support[1] != End::At(f64::INFINITY)
            }
            Family::Categorical { .. } | Family::OrderedLogistic => true,
            Family::Own(_) | Family::Joint(_) => false,
            _ => self.parts.iter().all(|part| part.has_few_values(dag)),
        }
    }

    /// Whether the two differ only in their arguments.
    pub fn is_like(&self, other: &Law) -> bool {
        let same_family = match (&self.family, &other.family) {
            (Family::Own(a), Family::Own(b)) => super::same_path(a, b),
            (Family::Own(_), _) | (_, Family::Own(_)) => false,
            (Family::Truncated { lower: a, .. }, Family::Truncated { lower: b, .. }) => a == b,
            _ => self.name() == other.name() && self.categories() == other.categories(),
        };
        same_family
            && self.arguments.len() == other.arguments.len()
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(|(a, b)| a.is_like(b))
    }
}

impl Joint {
    pub fn name(self) -> &'static str {
        match self {
            Self::MvNormal { .. } => "MvNormal",
            Self::MvStudentT { .. } => "MvStudentT",
            Self::Dirichlet => "Dirichlet",
            Self::Multinomial => "Multinomial",
            Self::Ordered => "ordered",
            Self::Field(Field::SumToZero) => "SumToZero",
            Self::Field(Field::RandomWalk) => "RandomWalk",
            Self::Field(Field::Ar1) => "Ar1",
            Self::Field(Field::Icar { .. }) => "Icar",
            Self::Lkj => "Lkj",
        }
    }

    pub fn correlation(self) -> Option<VariableId> {
        match self {
            Self::MvNormal { correlation } | Self::MvStudentT { correlation } => Some(correlation),
            _ => None,
        }
    }

    /// Whether it needs a short fixed plate.
    pub fn is_vector(self) -> bool {
        !matches!(self, Self::Field(_) | Self::Lkj)
    }

    /// Whether the argument at `position` has one value for each element.
    pub fn varies(self, position: usize) -> bool {
        match self {
            Self::MvNormal { .. } | Self::Dirichlet => true,
            Self::MvStudentT { .. } | Self::Multinomial => position > 0,
            _ => false,
        }
    }
}
