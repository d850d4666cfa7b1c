//! Reads the log masses along a walk.

/// The distance between stops.
pub(super) const STRIDE: f64 = 2.0;
/// Slopes closer to 0 than this decide nothing, unless they are `LEVEL`.
const GAP: f64 = 0.05;
const LEVEL: f64 = 1e-4;
/// A slope that counts as falling however short the walk was, if it is not flattening.
const STEEP: f64 = -2.0;
/// The fewest stops that a tail is fitted to.
const FEWEST: usize = 7;
const FEWEST_FOR_A_SPIKE: usize = 5;

pub(super) struct Stop {
    pub mass: f64,
    pub converged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trend {
    Falls,
    Persists,
    Unclear,
}

fn slope(stops: &[Stop], from: usize, to: usize) -> f64 {
    (stops[to].mass - stops[from].mass) / (STRIDE * (to - from) as f64)
}

impl Trend {
    fn of_slope(slope: f64) -> Self {
        if slope < -GAP {
            Self::Falls
        } else if slope > GAP || slope.abs() < LEVEL {
            Self::Persists
        } else {
            Self::Unclear
        }
    }

    /// Under a proper prior the mass need only fall over the second half of the walk. A walk that
    /// rounding cuts short has shown no spike, nor has one that slid into a hierarchy's funnel.
    pub fn of_spike(stops: &[Stop]) -> Self {
        match stops.iter().rposition(|stop| stop.converged).map_or(0, |at| at + 1) {
            ..FEWEST_FOR_A_SPIKE => Self::Falls,
            count => Self::of_slope(slope(stops, (count - 1) / 2, count - 1)),
        }
    }

    /// Fits c + s t + k ln t to the outer half. Both s and the last slope must agree.
    pub fn of_tail(stops: &[Stop]) -> Self {
        let Some(last) = stops.len().checked_sub(1).filter(|&last| last >= 2) else {
            return Self::Unclear;
        };
        let outer_half = slope(stops, last / 2, last);
        if outer_half < STEEP && slope(stops, last * 3 / 4, last) < 0.5 * outer_half {
            return Self::Falls;
        }
        let count = stops.iter().rposition(|stop| stop.converged).map_or(0, |at| at + 1);
        if count < FEWEST {
            return Self::Unclear;
        }
        let [a, b, c] = [2, 3, 4].map(|quarters| (count - 1) * quarters / 4);
        let of_log = |from: usize, to: usize| (to as f64 / from as f64).ln() / (to - from) as f64;
        let (inner, outer) = (slope(stops, a, b), slope(stops, b, c));
        let limit = outer - (inner - outer) * of_log(b, c) / (of_log(a, b) - of_log(b, c));
        match Self::of_slope(outer) {
            _ if !(stops[a].converged && stops[b].converged) => Self::Unclear,
            Self::Persists if outer < GAP => Self::Persists,
            trend if trend == Self::of_slope(limit) => trend,
            _ => Self::Unclear,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(mass: impl Fn(f64) -> f64) -> Trend {
        let stop = |k| Stop { mass: mass(STRIDE * f64::from(k)), converged: true };
        Trend::of_tail(&(0..=16).map(stop).collect::<Vec<_>>())
    }

    #[test]
    fn a_tail_is_read_by_its_limiting_slope() {
        assert_eq!(trend(|t| -0.5 * t), Trend::Falls);
        assert_eq!(trend(|t| 0.5 * t), Trend::Persists);
        assert_eq!(trend(|t| 59.0 * (-t).exp()), Trend::Persists);
        assert_eq!(trend(|t| -0.01 * t), Trend::Unclear);
        // It is still falling at the last stop, but will turn.
        assert_eq!(trend(|t| 0.1 * t - 9.0 * t.ln()), Trend::Unclear);
    }
}
