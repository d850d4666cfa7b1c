//! Which members of one field are tied together, and the distribution that follows.

use super::autoregression::Autoregression;
use super::skyline::Skyline;
use super::zero_sum::{centre, sums_to_zero};
use crate::distributions::{Normal, draw, log_density};
use crate::math::LN_SQRT_2PI;
use crate::math::dense::cholesky;
use crate::{Error, Stream};

/// The structure of a `SumToZero`, `RandomWalk`, `Ar1` or `Icar` prior over a number of members.
#[derive(Clone, Debug)]
pub struct Lattice {
    name: &'static str,
    pub(super) size: usize,
    /// Pairs that differ by a Normal step, each once, with the earlier member first.
    pub(super) edges: Vec<[usize; 2]>,
    /// Members that are a Normal step from 0.
    pub(super) anchors: Vec<usize>,
    /// Sets of members that sum to 0, each in order.
    pub(super) parts: Vec<Vec<usize>>,
    /// Whether each step starts from a multiple of the member before.
    pub(super) autoregressive: bool,
    /// What the steps' Normal densities lack, at an sd of 1.
    pub(crate) constant: f64,
    /// The members in an order that keeps the factor of their precision matrix narrow, and that factor.
    order: Vec<usize>,
    skyline: Skyline,
    factor: Vec<f64>,
}

impl Lattice {
    /// Independent Normals, given that they sum to 0.
    pub fn sum_to_zero(size: usize) -> Self {
        let all: Vec<usize> = (0..size).collect();
        let parts = if size > 0 { vec![all.clone()] } else { Vec::new() };
        Self { parts, constant: 0.0, ..Self::new("SumToZero", size, Vec::new(), all) }
    }

    /// Each member is a step from the one before, and the first is a step from 0.
    pub fn random_walk(size: usize) -> Self {
        let edges = (1..size).map(|member| [member - 1, member]).collect();
        Self::new("RandomWalk", size, edges, (0..size.min(1)).collect())
    }

    /// A stationary autoregression of order 1.
    pub fn autoregressive(size: usize) -> Self {
        Self { name: "Ar1", autoregressive: true, ..Self::random_walk(size) }
    }

    /// Neighbours differ by a step, and each connected part sums to 0. An island is a step from 0.
    /// Members count from 0. An edge may be listed twice, or in both directions.
    pub fn icar(size: usize, edges: &[[usize; 2]]) -> Result<Self, Error> {
        if let Some([a, b]) = edges.iter().find(|&&[a, b]| a == b || a.max(b) >= size) {
            let message = format!("the edge from {a} to {b} does not join two of {size} members");
            return Err(Error::Mismatch(message));
        }
        let mut edges: Vec<_> = edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut linked = vec![false; size];
        edges.as_flattened().iter().for_each(|&member| linked[member] = true);
        let islands = (0..size).filter(|&member| !linked[member]).collect();
        Ok(Self::new("Icar", size, edges, islands))
    }

    /// A connected part without an anchor sums to 0. Anchoring one of its members and centring the
    /// part gives that distribution, whose determinant is as many times larger as it has members.
    fn new(name: &'static str, size: usize, edges: Vec<[usize; 2]>, anchors: Vec<usize>) -> Self {
        let mut neighbours = vec![Vec::new(); size];
        for &[a, b] in &edges {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut anchored = vec![0.0; size];
        anchors.iter().for_each(|&member| anchored[member] = 1.0);
        let mut parts = connected_parts(&neighbours);
        let order: Vec<usize> = parts.iter().flatten().rev().copied().collect();
        parts.retain(|part| part.iter().all(|&member| anchored[member] == 0.0));
        for part in &mut parts {
            anchored[part[0]] = 1.0;
            part.sort_unstable();
        }
        let mut row_of = vec![0; size];
        order.iter().enumerate().for_each(|(row, &member)| row_of[member] = row);
        let entries = || edges.iter().map(|edge| edge.map(|member| row_of[member]));
        let skyline = Skyline::new(size, entries());
        let mut factor = skyline.zeros();
        entries().for_each(|[i, j]| factor[skyline.at(i, j)] = -1.0);
        for (row, &member) in order.iter().enumerate() {
            factor[skyline.at(row, row)] = anchored[member] + neighbours[member].len() as f64;
        }
        let of_parts: f64 = parts.iter().map(|part| (part.len() as f64).ln()).sum();
        let constant = skyline.factorise(&mut factor) + 0.5 * of_parts;
        Self {
            name,
            size,
            edges,
            anchors,
            parts,
            autoregressive: false,
            constant,
            order,
            skyline,
            factor,
        }
    }

    pub(crate) fn order(&self) -> &[usize] {
        &self.order
    }

    /// The edges, and each anchor as an edge to itself.
    pub(crate) fn steps(&self) -> impl Iterator<Item = [usize; 2]> {
        self.edges.iter().copied().chain(self.anchors.iter().map(|&member| [member; 2]))
    }

    /// The dimension of the space that it lives in.
    fn rank(&self) -> usize {
        self.size - self.parts.len()
    }

    /// How many more steps it has than dimensions.
    pub(super) fn surplus(&self) -> f64 {
        (self.edges.len() + self.anchors.len()) as f64 - self.rank() as f64
    }

    fn accepts(&self, sd: f64, correlation: f64) -> bool {
        sd > 0.0 && sd.is_finite() && (!self.autoregressive || correlation.abs() < 1.0)
    }

    /// The log density, on the subspace where each sum that must be 0 is. Only an autoregression
    /// reads `correlation`.
    pub fn log_density(&self, x: &[f64], sd: f64, correlation: f64) -> f64 {
        if x.len() != self.size || !self.accepts(sd, correlation) || !sums_to_zero(&self.parts, x) {
            return f64::NEG_INFINITY;
        }
        let step = |x: f64, from: f64, first: f64| match self.autoregressive {
            true => log_density::<Autoregression, 4>(x, [first, correlation, from, sd]),
            false => log_density::<Normal, 2>(x, [from, sd]),
        };
        let edges = self.edges.iter().map(|&[from, to]| step(x[to], x[from], 0.0));
        let anchors = self.anchors.iter().map(|&member| step(x[member], 0.0, 1.0));
        edges.chain(anchors).sum::<f64>() + self.surplus() * (sd.ln() + LN_SQRT_2PI) + self.constant
    }

    /// One draw of every member.
    pub fn sample(&self, sd: f64, correlation: f64, rng: &mut Stream) -> Result<Vec<f64>, Error> {
        if !self.accepts(sd, correlation) {
            let reason = match self.accepts(sd, 0.0) {
                true => format!("its correlation must be between -1 and 1, but is {correlation}"),
                false => format!("its sd must be positive, but is {sd}"),
            };
            return Err(Error::Draw { distribution: self.name, reason });
        }
        if self.autoregressive {
            let mut values = Vec::new();
            return self.extend(&mut values, self.size, [sd, correlation], rng).map(|()| values);
        }
        let noise = (0..self.size).map(|_| draw::<Normal, 2>([0.0, sd], rng));
        Ok(self.colour(noise.collect::<Result<_, _>>()?))
    }

    /// Steps a series on until it has `length` members.
    pub(crate) fn extend(
        &self,
        values: &mut Vec<f64>,
        length: usize,
        [sd, correlation]: [f64; 2],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        while values.len() < length {
            let last = values.last().copied().unwrap_or(0.0);
            values.push(match self.autoregressive {
                true => draw::<Autoregression, 4>(
                    [f64::from(values.is_empty()), correlation, last, sd],
                    rng,
                )?,
                false => draw::<Normal, 2>([last, sd], rng)?,
            });
        }
        Ok(())
    }

    fn colour(&self, mut noise: Vec<f64>) -> Vec<f64> {
        self.skyline.solve_upper(&self.factor, &mut noise);
        let mut values = vec![0.0; self.size];
        self.order.iter().zip(noise).for_each(|(&member, value)| values[member] = value);
        centre(&self.parts, &mut values);
        values
    }

    /// The lower triangular root of its covariance at an sd of 1, by rows. The last member of each
    /// part is fixed by the others, so its column is 0.
    pub(crate) fn covariance_root(&self) -> Vec<f64> {
        let size = self.size;
        let mut root = vec![0.0; size * size];
        for axis in 0..size {
            let column = self.colour((0..size).map(|k| f64::from(k == axis)).collect());
            for (row, &by) in root.chunks_exact_mut(size).zip(&column) {
                row.iter_mut().zip(&column).for_each(|(sum, other)| *sum += by * other);
            }
        }
        let parts = || self.parts.iter().filter_map(|part| part.split_last());
        for (&last, _) in parts() {
            for k in 0..size {
                let unit = f64::from(k == last);
                (root[k * size + last], root[last * size + k]) = (unit, unit);
            }
        }
        cholesky(&mut root, size);
        for (&last, others) in parts() {
            for k in 0..=last {
                root[last * size + k] =
                    -others.iter().map(|&row| root[row * size + k]).sum::<f64>();
            }
        }
        root
    }
}

/// Each connected part in breadth-first order, from a member with few neighbours.
fn connected_parts(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut starts: Vec<usize> = (0..neighbours.len()).collect();
    starts.sort_by_key(|&member| neighbours[member].len());
    let mut seen = vec![false; neighbours.len()];
    let mut parts = Vec::new();
    for start in starts {
        let (mut part, mut done) = (Vec::new(), 0);
        part.extend((!std::mem::replace(&mut seen[start], true)).then_some(start));
        while let Some(&member) = part.get(done) {
            let unseen = |&&other: &&usize| !std::mem::replace(&mut seen[other], true);
            part.extend(neighbours[member].iter().filter(unseen));
            done += 1;
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts
}
