//! The mean, sd and quantiles of draws that are not kept, from a small histogram.
//!
//! Its bins widen with the distance from the centre, as the spacing of floating-point numbers does.

use super::{NonFinite, PROBABILITIES, Statistics};

/// The bits of a mantissa that choose a bin, and the bins on each side of the centre.
const FINENESS: u32 = 3;
const SIDE: usize = 6 << FINENESS;

/// It takes at most 65,535 draws.
#[derive(Clone)]
pub(crate) struct Running {
    centre: f64,
    /// Distances from the centre are in this unit, which is 0 until two draws differ.
    unit: f64,
    sum: f64,
    squares: f64,
    ends: [f64; 2],
    are_whole: bool,
    /// The draws that equal the least.
    ties: u16,
    /// The middle bin is the centre alone, where a mass of draws may lie.
    counts: [u16; 2 * SIDE + 1],
}

impl Running {
    /// An empty one, whose bins suit these few draws.
    pub fn around(pilot: &mut [f64]) -> Self {
        pilot.sort_unstable_by(f64::total_cmp);
        // One wild draw should not widen every bin.
        let width = |trimmed: usize| pilot[pilot.len() - 1 - trimmed] / 4.0 - pilot[trimmed] / 4.0;
        let (centre, inner) = (pilot[pilot.len() / 2], width(pilot.len() / 16));
        let spread = if inner > 0.0 { width(0).min(2.0 * inner) } else { width(0) };
        let unit = if spread > f64::MIN_POSITIVE { spread } else { 0.0 };
        let ends = [f64::INFINITY, f64::NEG_INFINITY];
        Self {
            centre,
            unit,
            sum: 0.0,
            squares: 0.0,
            ends,
            are_whole: true,
            ties: 0,
            counts: [0; 2 * SIDE + 1],
        }
    }

    #[inline]
    pub fn add(&mut self, draws: impl Iterator<Item = f64>) {
        let (mut inverse, [mut low, mut high]) = (self.unit.recip(), self.ends);
        for draw in draws {
            if self.unit == 0.0 && draw != self.centre {
                self.unit = (draw - self.centre).abs().max(f64::MIN_POSITIVE) / 4.0;
                inverse = self.unit.recip();
            }
            let distance = if draw == self.centre { 0.0 } else { (draw - self.centre) * inverse };
            (self.sum, self.squares) = (self.sum + distance, self.squares + distance * distance);
            self.ties = if draw < low { 1 } else { self.ties + u16::from(draw == low) };
            (low, high) =
                (if draw < low { draw } else { low }, if draw > high { draw } else { high });
            self.are_whole = self.are_whole && draw.fract() == 0.0;
            let steps = ((1.0 + distance.abs()).to_bits() - 1f64.to_bits()) >> (52 - FINENESS);
            let steps = (steps as usize).min(SIDE - 1) + usize::from(distance != 0.0);
            self.counts[if distance < 0.0 { SIDE - steps } else { SIDE + steps }] += 1;
        }
        self.ends = [low, high];
    }

    /// The value at which a bin starts. The outermost reach to the least and the greatest draw.
    fn edge(&self, bin: usize) -> f64 {
        let (steps, sign) = if bin <= SIDE { (SIDE - bin, -1.0) } else { (bin - SIDE - 1, 1.0) };
        let value = match steps {
            0 if bin > SIDE => self.centre.next_up(),
            SIDE => sign * f64::INFINITY,
            _ => {
                self.centre
                    + sign
                        * self.unit
                        * (f64::from_bits(1f64.to_bits() + ((steps as u64) << (52 - FINENESS)))
                            - 1.0)
            }
        };
        value.clamp(self.ends[0], self.ends[1])
    }

    fn quantile(&self, probability: f64, count: f64) -> f64 {
        let (mut rank, mut bin) = (probability * count, 0);
        if rank <= f64::from(self.ties) {
            return self.ends[0];
        }
        while rank > f64::from(self.counts[bin]) {
            (rank, bin) = (rank - f64::from(self.counts[bin]), bin + 1);
        }
        let ([low, high], share) =
            ([bin, bin + 1].map(|own| self.edge(own)), rank / f64::from(self.counts[bin]));
        match self.are_whole {
            _ if bin == SIDE => self.centre,
            // The last of these is left out of the bin, unless it is the greatest draw.
            true => (low.ceil() + (share * (high.ceil() - low.ceil()) - 1.0).ceil().max(0.0))
                .min(high.floor()),
            false => low + share * (high - low),
        }
    }

    /// `effective` is the most draws that they can be worth.
    pub fn statistics(&self, effective: f64) -> Result<Statistics, NonFinite> {
        let count = self.counts.iter().map(|&own| f64::from(own)).sum::<f64>();
        if !self.sum.is_finite() {
            return Err(NonFinite);
        }
        let [q5, median, q95] = PROBABILITIES.map(|own| self.quantile(own, count));
        let sd = self.unit
            * ((self.squares - self.sum * self.sum / count).max(0.0) / (count - 1.0)).sqrt();
        Ok(Statistics {
            mean: self.centre + self.unit * self.sum / count,
            sd,
            mcse: sd / count.min(effective).sqrt(),
            q5,
            median,
            q95,
            constant: count > 1.0 && self.ends[0] == self.ends[1],
            ..Statistics::UNKNOWN
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::{Cauchy, Gamma, LogNormal, Normal, Poisson};

    use super::*;
    use crate::diagnostics::Sorted;
    use crate::{Stream, stream};

    fn both(draw: impl Fn(&mut Stream) -> f64, rng: &mut Stream) -> (Statistics, Sorted) {
        let draws: Vec<f64> = (0..1000).map(|_| draw(rng)).collect();
        let mut running = Running::around(&mut draws[..16].to_vec());
        running.add(draws.iter().copied());
        (running.statistics(f64::INFINITY).unwrap(), Sorted::new(&draws))
    }

    #[test]
    fn quantiles_are_near_those_of_the_draws() {
        let laws: [fn(&mut Stream) -> f64; 5] = [
            |rng| rng.sample(Normal::new(1e9, 1e-3).unwrap()),
            |rng| rng.sample(LogNormal::new(0.0, 1.0).unwrap()),
            |rng| rng.sample(Gamma::new(0.3, 1e-20).unwrap()),
            |rng| rng.sample(Cauchy::new(0.0, 1.0).unwrap()),
            |rng| rng.sample(Poisson::new(400.0).unwrap()),
        ];
        let rng = &mut stream(1);
        for (number, law) in laws.into_iter().enumerate() {
            let mut errors = Vec::new();
            for (found, sorted) in (0..200).map(|_| both(law, rng)) {
                let exact = PROBABILITIES.map(|own| sorted.quantile(own));
                let found = [found.q5, found.median, found.q95];
                errors.extend((0..3).map(|k| (found[k] - exact[k]).abs() / (exact[2] - exact[0])));
            }
            // Monte Carlo error is 2% of this interval for a Normal, and more for the others.
            let typical = Sorted::new(&errors).quantile(0.9);
            assert!(typical < 0.02, "law {number}: {typical}");
        }
    }

    #[test]
    fn a_mass_at_zero_is_kept_apart() {
        let rng = &mut stream(3);
        for (share, size) in [(0.1, 5000.0), (0.1, 0.01), (0.8, 1.0)].repeat(30) {
            let draw = |rng: &mut Stream| {
                f64::from(rng.random_bool(share)) * size * rng.random_range(0.9..1.1)
            };
            let (found, sorted) = both(draw, rng);
            assert_eq!(found.q5, 0.0);
            for (found, probability) in [(found.median, 0.5), (found.q95, 0.95)] {
                assert!(
                    (found - sorted.quantile(probability)).abs() < 0.1 * size,
                    "{found} of {size}"
                );
            }
        }
    }

    #[test]
    fn moments_and_small_counts_are_exact() {
        let rng = &mut stream(2);
        for mean in [0.02, 0.3, 2.0] {
            let (found, Sorted(sorted)) = both(|rng| rng.sample(Poisson::new(mean).unwrap()), rng);
            assert_eq!([found.q5, found.median, found.q95], [49, 499, 949].map(|at| sorted[at].0));
            let squares: f64 = sorted.iter().map(|own| (own.0 - found.mean).powi(2)).sum();
            assert!(
                (found.mean - sorted.iter().map(|own| own.0).sum::<f64>() / 1000.0).abs() < 1e-12
            );
            assert!((found.sd - (squares / 999.0).sqrt()).abs() < 1e-12);
        }
    }
}
