//! Bounds the likelihood of observed vectors.

use rustc_hash::FxHashMap;

use super::{Gap, Suspect};
use crate::graph::{Law, NodeId, Role, Shape, VariableId};
use crate::guard::analysis::{
    Affine, Design, Echelon, Entries, Keys, Moments, Ranges, Reduced, Unknown,
};
use crate::guard::exact::Dyadic;

/// The most vectors of a class that exact elimination reads.
const MOST_VECTORS: usize = 400;

struct Vectors<'a> {
    ranges: &'a Ranges<'a>,
    shape: Shape,
    y: &'a [f64],
    length: usize,
}

pub(super) fn bound(ranges: &Ranges, id: VariableId, moments: &mut Moments) -> Result<String, Gap> {
    let (data, variable) = (ranges.data, &ranges.data.graph().variables[id]);
    let gap = |remedy| Gap::anywhere(ranges, id, remedy);
    let Role::ObservedVector(column, law) = &variable.role else { return Err(gap("")) };
    let (shape, y) = (variable.shape, data.column(*column));
    let vectors = Vectors { ranges, shape, y, length: data.rows(&shape[shape.len() - 1..]) };
    let collinear = "Its residuals may be collinear; drop a redundant response, or add rows";
    match law {
        // By Stirling's bounds, the density is at most a constant times Π √(1 + concentration).
        Law::Dirichlet { concentration } => {
            let loads: Vec<_> = (0..y.len() as u32).map(|row| (row, 1.0)).collect();
            let why = "cannot spike faster than the prior vanishes".to_owned();
            let remedy = "Give its concentration a prior with a light tail, such as Gamma";
            moments
                .include(shape, concentration.node, 0.5, &loads)
                .then_some(why)
                .ok_or_else(|| gap(remedy))
        }
        Law::MvNormal { mean, sd, .. } if vectors.residuals_span(mean.node, sd.node) => {
            Ok("is bounded, as the model cannot fit any combination of the responses exactly"
                .to_owned())
        }
        // That leaves only exact fits to a few of the vectors, which a probe would not find.
        Law::MvStudentT { location, scale, .. }
            if vectors.residuals_span(location.node, scale.node) =>
        {
            Err(Gap { suspects: Vec::<Suspect>::new(), ..gap("Its tails are heavy") })
        }
        _ => Err(gap(collinear)),
    }
}

impl Vectors<'_> {
    /// Whether the residuals of the vectors that share a covariance Σ have a least singular value
    /// δ > 0, whatever the means. Their likelihood is then at most |Σ|^(−n/2) exp(−δ² tr Σ⁻¹ / 2).
    fn residuals_span(&self, mean: NodeId, sd: NodeId) -> bool {
        let (data, length) = (self.ranges.data, self.length);
        let design = Design::new(data, self.shape, &Affine::of(data, mean));
        let sds = Keys::of(data, self.shape, sd).numbers();
        let mut classes = FxHashMap::<&[u32], Vec<usize>>::default();
        for first in (0..self.y.len()).step_by(length) {
            let key = sds.0.get(first..first + length).unwrap_or_default();
            classes.entry(key).or_default().push(first);
        }
        let responses: Vec<_> =
            (0..length).filter_map(|k| Unknown::RESPONSE.copy(k, length)).collect();
        classes.into_values().all(|mut firsts| {
            firsts.sort_by_cached_key(|&first| design.leading(first));
            let mut echelon = Echelon::exact();
            firsts.iter().take(MOST_VECTORS).any(|&first| {
                let reduced = self.side_by_side(&design, first).map(|row| echelon.push(0, row));
                matches!(reduced, Some(Reduced::Independent))
                    && responses.iter().all(|&column| echelon.has_pivot(column))
            })
        })
    }

    /// The designs of a vector's elements as one row, each in columns of its own.
    fn side_by_side(&self, design: &Design, first: usize) -> Option<Entries<Dyadic>> {
        let rows = first..first + self.length;
        let equations: Vec<_> =
            rows.map(|row| design.equation::<Dyadic>(row, self.y[row])).collect();
        let mut entries = Vec::new();
        for (k, equation) in equations.iter().enumerate() {
            let others = equations.iter().enumerate().filter(|&(other, _)| other != k);
            let scale =
                others.fold(Dyadic::count(1), |scale, (_, other)| scale * other.scale.clone());
            for (column, entry) in &equation.entries {
                entries.push((column.copy(k, self.length)?, entry.clone() * scale.clone()));
            }
        }
        entries.sort_by_key(|entry| entry.0);
        Some(entries)
    }
}
