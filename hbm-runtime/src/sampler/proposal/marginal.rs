//! One whitened coordinate's distribution: interpolated between fitted quantiles, with exponential
//! tails, since log scales are very skewed.

/// The knots are at these Normal scores, which have these probabilities below them.
const KNOT_SPACING: f64 = 0.7;
const KNOT_LEVELS: [f64; KNOTS] =
    [0.017_864, 0.080_757, 0.241_964, 0.5, 0.758_036, 0.919_243, 0.982_136];
const KNOTS: usize = 7;
const LAST_SCORE: f64 = KNOT_SPACING * (KNOTS / 2) as f64;
/// How much steeper a tail starts than the piece before it.
const TAIL_STRETCH: f64 = 1.3;

/// A monotone map from a standard Normal score.
#[derive(Clone, Debug)]
pub(super) struct Marginal {
    knots: [f64; KNOTS],
    /// Of the left tail at its knot, of each piece, and of the right tail.
    slopes: [f64; KNOTS + 1],
}

impl Marginal {
    fn new(knots: [f64; KNOTS]) -> Self {
        let piece = |k: usize| (knots[k] - knots[k - 1]) / KNOT_SPACING;
        let slopes = std::array::from_fn(|k| match k {
            0 => TAIL_STRETCH * piece(1),
            KNOTS => TAIL_STRETCH * piece(KNOTS - 1),
            _ => piece(k),
        });
        Self { knots, slopes }
    }

    pub fn normal(sd: f64) -> Self {
        Self::new(std::array::from_fn(|k| sd * Self::normal_knot(k)))
    }

    fn normal_knot(k: usize) -> f64 {
        k as f64 * KNOT_SPACING - LAST_SCORE
    }

    /// Fits weighted values of mean 0 and sd 1, leaning on a Normal where they are few.
    pub fn fit(mut weighted: Vec<(f64, f64)>, effective: f64, inflation: f64) -> Self {
        weighted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (trust, mut below) = (effective / (effective + 20.0), 0.0);
        let mut values = weighted.iter();
        let mut quantile = weighted[0].0;
        Self::new(std::array::from_fn(|k| {
            while below < KNOT_LEVELS[k] {
                let Some(&(value, weight)) = values.next() else { break };
                (quantile, below) = (value, below + weight);
            }
            inflation * (trust * quantile + (1.0 - trust) * Self::normal_knot(k))
        }))
    }

    pub fn value(&self, score: f64) -> f64 {
        let beyond = (score * score - LAST_SCORE * LAST_SCORE) / (2.0 * LAST_SCORE);
        if score <= -LAST_SCORE {
            self.knots[0] - self.slopes[0] * beyond
        } else if score >= LAST_SCORE {
            self.knots[KNOTS - 1] + self.slopes[KNOTS] * beyond
        } else {
            let k = (((score + LAST_SCORE) / KNOT_SPACING) as usize).min(KNOTS - 2);
            self.knots[k] + self.slopes[k + 1] * (score - Self::normal_knot(k))
        }
    }

    /// The square of the score that maps to `value`, and the map's slope there.
    pub fn invert(&self, value: f64) -> (f64, f64) {
        let piece = self.knots.iter().filter(|&&knot| knot <= value).count();
        let (k, slope) = (piece.saturating_sub(1), self.slopes[piece]);
        let offset = (value - self.knots[k]) / slope;
        if piece == 0 || piece == KNOTS {
            let square = LAST_SCORE * (LAST_SCORE + 2.0 * offset.abs());
            (square, slope * square.sqrt() / LAST_SCORE)
        } else {
            ((Self::normal_knot(k) + offset).powi(2), slope)
        }
    }
}
