//! An sd as, within constant factors, a sum of powers of single parameters.

use super::orders::reciprocal;
use super::{ByRow, Cone, Ranges, constant, elements, known};
use crate::distributions::{Flat, Normal};
use crate::graph::{Binary, Node, NodeId, Shape, Unary, VariableId};
use crate::guard::exact::Dyadic;

/// An expression is followed this deep, since `let`s can double it at every step.
const DEPTH: usize = 8;

/// One element of a parameter that sds are powers of. For a real parameter, they are powers of its
/// exponential.
pub(in crate::guard) type Scale = (VariableId, u32);

/// A sum of parts, each with a known coefficient that is not negative.
#[derive(Clone)]
pub(in crate::guard) struct Spread(pub Vec<Part>);

#[derive(Clone)]
pub(in crate::guard) struct Part {
    /// Where the coefficient is not 0.
    pub present: ByRow<bool>,
    /// A parameter and its elements, unless the part is known.
    pub read: Option<(VariableId, ByRow<u32>)>,
    pub power: f64,
}

impl Spread {
    pub fn of(ranges: &Ranges, shape: Shape, node: NodeId) -> Option<Self> {
        Self::follow(ranges, shape, node, DEPTH)
    }

    /// The parts that one row has. None stands for a known one.
    pub fn parts(&self, row: usize) -> impl Iterator<Item = Option<Scale>> {
        let present = self.0.iter().filter(move |part| part.present[row]);
        present.map(move |part| part.read.as_ref().map(|(id, elements)| (*id, elements[row])))
    }

    fn follow(ranges: &Ranges, shape: Shape, node: NodeId, depth: usize) -> Option<Self> {
        let data = ranges.data;
        let of = |node| Self::follow(ranges, shape, node, depth - 1);
        match data.graph().nodes[node] {
            _ if data.is_known(node) => {
                let values = known(data, shape, node);
                let part = Part { present: values.map(|x| x > 0.0), read: None, power: 0.0 };
                values.0.iter().all(|&x| x >= 0.0).then(|| Self(vec![part]))
            }
            _ if depth == 0 => None,
            Node::Latent(..) if ranges.hull(shape, node).above(0.0) => {
                Self::read(ranges, shape, node)
            }
            Node::Unary(Unary::Exp, a) if let Node::Latent(id, _) = data.graph().nodes[a] => {
                let family = data.graph().variables[id].scalar_law()?.family;
                Self::read(ranges, shape, a)
                    .filter(|_| family.is::<Flat>() || family.is::<Normal>())
            }
            Node::Unary(Unary::Sqrt, a) => of(a)?.raised(0.5),
            Node::Binary(Binary::Pow, a, b) => of(a)?.raised(constant(data, shape, b)?),
            Node::Binary(Binary::Add | Binary::Max, a, b) => {
                Some(Self([of(a)?.0, of(b)?.0].concat()))
            }
            Node::Binary(Binary::Mul, a, b) if a == b => of(a)?.raised(2.0),
            Node::Binary(Binary::Mul, a, b) => of(a)?.times(&of(b)?),
            Node::Binary(Binary::Div, a, b) => of(a)?.times(&of(b)?.raised(-1.0)?),
            _ => None,
        }
    }

    fn read(ranges: &Ranges, shape: Shape, node: NodeId) -> Option<Self> {
        let read = Some(elements(ranges.data, shape, node)?);
        Some(Self(vec![Part { present: ByRow::one(true), read, power: 1.0 }]))
    }

    /// Only powers of 2 are followed, since they multiply without rounding.
    fn raised(mut self, power: f64) -> Option<Self> {
        reciprocal(power).filter(|_| (0.01..100.0).contains(&power.abs()))?;
        self.0.iter_mut().for_each(|part| part.power *= power);
        let invertible = matches!(&self.0[..], [part] if !part.present.0.contains(&false));
        (power > 0.0 || invertible).then_some(self)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let product = |(a, b): (&Part, &Part)| {
            (a.read.is_none() || b.read.is_none()).then(|| Part {
                present: a.present.zip(&b.present, |a, b| a && b),
                read: a.read.clone().or_else(|| b.read.clone()),
                power: a.power + b.power,
            })
        };
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        pairs.map(product).collect::<Option<_>>().map(Self)
    }
}

/// α and β of the prior of s = parameter^`power`, with any factors: its density is of order
/// s^(α − 1) near 0 and s^(β − 1) far out.
pub(super) fn exponents(ranges: &Ranges, id: VariableId, power: f64) -> Option<[Dyadic; 2]> {
    let cones = Cone::covering(ranges, &[id]);
    // A parameter that ends at 1 has a logit, and no power of it grows with that.
    let bounded = cones[0].limits(id)[1] == "1";
    let along = |cone: &Cone| Some((cone.prior(id).ok()? + cone.factors().ok()?).0[0].clone());
    let (down, mut up) = (along(&cones[0])?, along(&cones[1])?);
    if bounded {
        up = up.is_negative().then(|| -super::steep())?;
    }
    let (shrinking, growing) = if power > 0.0 { (down, up) } else { (up, down) };
    let unit = reciprocal(power.abs())?;
    Some([-shrinking * unit.clone(), growing * unit])
}
