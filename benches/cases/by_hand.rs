//! Each case's centred log density and gradient, as a careful programmer would write them in plain
//! Rust: one pass over the rows, no allocation, constants dropped, no SIMD intrinsics.
//!
//! Coordinates and transforms are the same as `Model::unconstrained`, which the benchmark checks.

use std::ops::Range;

use crate::table::Table;

/// Adds the gradient at a point to a slice of zeros, and returns the log density.
pub type Gradient = Box<dyn Fn(&[f64], &mut [f64]) -> f64>;

/// Normal priors on `range` with a mean and a known sd.
fn vague(x: &[f64], g: &mut [f64], range: Range<usize>, sd: f64) -> f64 {
    let precision = 1.0 / (sd * sd);
    range.fold(0.0, |sum, k| {
        g[k] -= x[k] * precision;
        sum - 0.5 * x[k] * x[k] * precision
    })
}

/// A half-Normal prior on exp(x[k]), with the Jacobian.
fn half_normal(x: &[f64], g: &mut [f64], k: usize, sd: f64) -> f64 {
    let square = (2.0 * x[k]).exp() / (sd * sd);
    g[k] += 1.0 - square;
    x[k] - 0.5 * square
}

/// Normal effects in `range`, whose mean is x[mean] or 0, and whose sd is exp(x[scale]).
fn effects(
    x: &[f64],
    g: &mut [f64],
    range: Range<usize>,
    mean: Option<usize>,
    scale: usize,
) -> f64 {
    let (centre, precision) = (mean.map_or(0.0, |k| x[k]), (-2.0 * x[scale]).exp());
    let (count, mut sum, mut squares) = (range.len() as f64, 0.0, 0.0);
    for k in range {
        let offset = x[k] - centre;
        g[k] -= offset * precision;
        (sum, squares) = (sum + offset, squares + offset * offset);
    }
    mean.into_iter().for_each(|k| g[k] += sum * precision);
    g[scale] += squares * precision - count;
    -0.5 * squares * precision - count * x[scale]
}

/// The binomial log mass and its derivative by the log odds.
fn binomial(y: f64, n: f64, log_odds: f64) -> (f64, f64) {
    let odds = (-log_odds.abs()).exp();
    let probability = if log_odds < 0.0 { odds } else { 1.0 } / (1.0 + odds);
    (y * log_odds - n * (log_odds.max(0.0) + odds.ln_1p()), y - n * probability)
}

/// ln Γ and its derivative.
fn gamma_functions(x: f64) -> (f64, f64) {
    let (shift, big) = ((0..8).map(|k| 1.0 / (x + f64::from(k))).sum::<f64>(), x + 8.0);
    let square = 1.0 / (big * big);
    let series =
        square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0 - square / 240.0)));
    (hbm_runtime::Real::ln_gamma(x), big.ln() - 0.5 / big - series - shift)
}

pub fn eight_schools(table: &Table) -> Gradient {
    let (y, sigma) = (table.by_level("school", "y"), table.by_level("school", "sigma"));
    Box::new(move |x, g| {
        let square = (2.0 * x[1]).exp() / 25.0;
        g[1] += 1.0 - 2.0 * square / (1.0 + square);
        let mut sum =
            x[1] - square.ln_1p() + vague(x, g, 0..1, 5.0) + effects(x, g, 2..x.len(), Some(0), 1);
        for (j, (y, sigma)) in y.iter().zip(&sigma).enumerate() {
            let z = (y - x[2 + j]) / sigma;
            g[2 + j] += z / sigma;
            sum -= 0.5 * z * z;
        }
        sum
    })
}

fn beta_binomial(table: &Table, plate: &str) -> Gradient {
    let (y, n) = (table.by_level(plate, "y"), table.by_level(plate, "n"));
    Box::new(move |x, g| {
        let ((mut sum, by_rate), excess) = (binomial(1.0, 2.0, x[0]), x[1].exp());
        let (rate, kappa, m) = ((1.0 - by_rate) / 2.0, 1.0 + excess, y.len() as f64);
        let (a, b) = (rate * kappa, (1.0 - rate) * kappa);
        let [of_a, of_b, of_sum] = [a, b, kappa].map(gamma_functions);
        sum += x[1] - 2.5 * kappa.ln() + m * (of_sum.0 - of_a.0 - of_b.0);
        let (mut by_a, mut by_b) = (m * (of_sum.1 - of_a.1), m * (of_sum.1 - of_b.1));
        for (j, (y, n)) in y.iter().zip(&n).enumerate() {
            let (ln_theta, complement) = binomial(1.0, 1.0, x[2 + j]);
            sum += (a + y) * ln_theta + (b + n - y) * (ln_theta - x[2 + j]);
            g[2 + j] += a + y - (kappa + n) * (1.0 - complement);
            (by_a, by_b) = (by_a + ln_theta, by_b + ln_theta - x[2 + j]);
        }
        g[0] += by_rate + (by_a - by_b) * a * (1.0 - rate);
        g[1] += 1.0 + excess * (by_a * rate + by_b * (1.0 - rate) - 2.5 / kappa);
        sum
    })
}

pub fn rat_tumors(table: &Table) -> Gradient {
    beta_binomial(table, "experiment")
}

pub fn segments(table: &Table) -> Gradient {
    beta_binomial(table, "segment")
}

pub fn pumps(table: &Table) -> Gradient {
    let (y, hours) = (table.by_level("pump", "y"), table.by_level("pump", "hours"));
    Box::new(move |x, g| {
        let (alpha, beta, m) = (x[0].exp(), x[1].exp(), y.len() as f64);
        let (ln_gamma, digamma) = gamma_functions(alpha);
        let mut sum = x[0] - alpha + 0.1 * x[1] - beta + m * (alpha * x[1] - ln_gamma);
        g[0] += 1.0 - alpha + m * alpha * (x[1] - digamma);
        g[1] += 0.1 - beta + m * alpha;
        for (j, (y, hours)) in y.iter().zip(&hours).enumerate() {
            let theta = x[2 + j].exp();
            sum += (alpha + y) * x[2 + j] - (beta + hours) * theta;
            g[2 + j] += alpha + y - (beta + hours) * theta;
            g[0] += alpha * x[2 + j];
            g[1] -= beta * theta;
        }
        sum
    })
}

pub fn seeds(table: &Table) -> Gradient {
    let [y, n, seed, root] = ["y", "n", "seed", "root"].map(|name| table.by_level("plate", name));
    Box::new(move |x, g| {
        let mut sum =
            vague(x, g, 0..4, 2.5) + half_normal(x, g, 4, 1.0) + effects(x, g, 5..x.len(), None, 4);
        for j in 0..y.len() {
            let design = [1.0, seed[j], root[j], seed[j] * root[j]];
            let (value, slope) =
                binomial(y[j], n[j], x[5 + j] + (0..4).map(|k| x[k] * design[k]).sum::<f64>());
            (0..4).for_each(|k| g[k] += slope * design[k]);
            g[5 + j] += slope;
            sum += value;
        }
        sum
    })
}

pub fn radon(table: &Table) -> Gradient {
    let (county, uranium) = (table.codes("county"), table.by_level("county", "uranium"));
    let [floor, y] = ["floor", "y"].map(|name| table.numbers(name));
    Box::new(move |x, g| {
        let priors =
            vague(x, g, 0..3, 10.0) + half_normal(x, g, 3, 1.0) + half_normal(x, g, 4, 1.0);
        let [between, within] = [3, 4].map(|k| (-2.0 * x[k]).exp());
        let (mut squares, mut by_beta) = ([0.0; 2], 0.0);
        for (j, uranium) in uranium.iter().enumerate() {
            let offset = x[5 + j] - x[0] - x[1] * uranium;
            g[5 + j] -= offset * between;
            g[0] += offset * between;
            g[1] += offset * between * uranium;
            squares[0] += offset * offset * between;
        }
        for ((county, floor), y) in county.iter().zip(&floor).zip(&y) {
            let residual = y - x[5 + county] - x[2] * floor;
            g[5 + county] += residual * within;
            by_beta += residual * floor;
            squares[1] += residual * residual * within;
        }
        let (m, rows) = (uranium.len() as f64, y.len() as f64);
        g[2] += by_beta * within;
        g[3] += squares[0] - m;
        g[4] += squares[1] - rows;
        priors - 0.5 * (squares[0] + squares[1]) - m * x[3] - rows * x[4]
    })
}

pub fn radon_slopes(table: &Table) -> Gradient {
    let (county, [floor, y]) =
        (table.codes("county"), ["floor", "y"].map(|name| table.numbers(name)));
    Box::new(move |x, g| {
        let mut sum = vague(x, g, 0..2, 10.0)
            + [2, 3, 5].into_iter().map(|k| half_normal(x, g, k, 1.0)).sum::<f64>();
        let (m, rows) = ((x.len() - 6) as f64 / 2.0, y.len() as f64);
        let ([first, second], sinh, cosh) =
            ([2, 3].map(|k| (-x[k]).exp()), x[4].sinh(), x[4].cosh());
        for k in (6..x.len()).step_by(2) {
            let (a, b) = ((x[k] - x[0]) * first, (x[k + 1] - x[1]) * second);
            let given = b * cosh - a * sinh;
            let (by_a, by_b) = (given * sinh - a, -given * cosh);
            sum -= 0.5 * (a * a + given * given);
            for (d, slope, offset, inverse) in [(0, by_a, a, first), (1, by_b, b, second)] {
                g[k + d] += slope * inverse;
                g[d] -= slope * inverse;
                g[2 + d] -= slope * offset + 1.0;
            }
            g[4] -= given * (b * sinh - a * cosh);
        }
        g[4] += (m - 4.0) * sinh / cosh;
        let (precision, mut squares) = ((-2.0 * x[5]).exp(), 0.0);
        for ((county, floor), y) in county.iter().zip(&floor).zip(&y) {
            let k = 6 + 2 * county;
            let residual = y - x[k] - x[k + 1] * floor;
            g[k] += residual * precision;
            g[k + 1] += residual * precision * floor;
            squares += residual * residual;
        }
        g[5] += squares * precision - rows;
        sum + (m - 4.0) * cosh.ln() - m * (x[2] + x[3]) - 0.5 * squares * precision - rows * x[5]
    })
}

pub fn growth(table: &Table) -> Gradient {
    let (rat, [day, y]) = (table.codes("rat"), ["day", "y"].map(|name| table.numbers(name)));
    Box::new(move |x, g| {
        let (m, spread) = ((x.len() - 5) / 2, 4.0 * (2.0 * x[4]).exp());
        let mut sum =
            vague(x, g, 0..2, 100.0) + (2..5).map(|k| half_normal(x, g, k, 25.0)).sum::<f64>();
        sum += effects(x, g, 5..5 + m, Some(0), 2) + effects(x, g, 5 + m..x.len(), Some(1), 3);
        for ((rat, day), y) in rat.iter().zip(&day).zip(&y) {
            let residual = y - x[5 + rat] - x[5 + m + rat] * (day - 22.0);
            let slope = 5.0 * residual / (spread + residual * residual);
            g[5 + rat] += slope;
            g[5 + m + rat] += slope * (day - 22.0);
            g[4] += slope * residual - 1.0;
            sum -= 2.5 * (residual * residual / spread).ln_1p() + x[4];
        }
        sum
    })
}

pub fn election(table: &Table) -> Gradient {
    let factors = ["state", "region", "age", "edu", "age_edu"].map(|name| table.codes(name));
    let [black, female, previous, y] =
        ["black", "female", "previous", "y"].map(|name| table.numbers(name));
    let mut scales = [5; 6];
    for (k, codes) in factors.iter().enumerate() {
        scales[k + 1] = scales[k] + 2 + codes.iter().max().unwrap_or(&0);
    }
    Box::new(move |x, g| {
        let mut sum = vague(x, g, 0..5, 5.0);
        for k in 0..5 {
            sum += half_normal(x, g, scales[k], 1.0)
                + effects(x, g, scales[k] + 1..scales[k + 1], None, scales[k]);
        }
        for i in 0..y.len() {
            let design = [1.0, black[i], female[i], black[i] * female[i], previous[i]];
            let slots: [usize; 5] = std::array::from_fn(|k| scales[k] + 1 + factors[k][i]);
            let (value, slope) =
                binomial(y[i], 1.0, (0..5).map(|k| x[k] * design[k] + x[slots[k]]).sum());
            for k in 0..5 {
                g[k] += slope * design[k];
                g[slots[k]] += slope;
            }
            sum += value;
        }
        sum
    })
}

pub fn irt(table: &Table) -> Gradient {
    let (person, item, y) = (table.codes("person"), table.codes("item"), table.numbers("y"));
    let slopes = 4 + person.iter().max().unwrap_or(&0);
    Box::new(move |x, g| {
        let difficulties = (slopes + x.len()) / 2;
        let mut sum =
            vague(x, g, 0..1, 5.0) + half_normal(x, g, 1, 1.0) + half_normal(x, g, 2, 2.0);
        sum += vague(x, g, 3..slopes, 1.0) + effects(x, g, slopes..difficulties, None, 1);
        sum += effects(x, g, difficulties..x.len(), Some(0), 2);
        for ((person, item), &y) in person.iter().zip(&item).zip(&y) {
            let steepness = x[slopes + item].exp();
            let log_odds = steepness * (x[3 + person] - x[difficulties + item]);
            let (value, slope) = binomial(y, 1.0, log_odds);
            g[3 + person] += slope * steepness;
            g[difficulties + item] -= slope * steepness;
            g[slopes + item] += slope * log_odds;
            sum += value;
        }
        sum
    })
}

pub fn birds(table: &Table) -> Gradient {
    let (site, year, y) = (table.codes("site"), table.codes("year"), table.numbers("y"));
    let years = 4 + site.iter().max().unwrap_or(&0);
    Box::new(move |x, g| {
        let mut sum =
            vague(x, g, 0..1, 5.0) + half_normal(x, g, 1, 2.0) + half_normal(x, g, 2, 2.0);
        sum += effects(x, g, 3..years, Some(0), 1) + effects(x, g, years..x.len(), None, 2);
        for ((site, year), y) in site.iter().zip(&year).zip(&y) {
            let log_mean = x[3 + site] + x[years + year];
            let mean = log_mean.exp();
            g[3 + site] += y - mean;
            g[years + year] += y - mean;
            sum += y * log_mean - mean;
        }
        sum
    })
}
