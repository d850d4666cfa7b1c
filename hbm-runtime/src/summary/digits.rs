//! Numbers written to the precision that a posterior's spread makes meaningful.

/// Fixed notation is used while the last digit shown is within this many places of the point.
const MOST_PLACES: i32 = 6;
/// And while numbers are below this.
const LARGEST_FIXED: f64 = 1e13;
/// The significant digits of an `f64`.
const MOST_DIGITS: i32 = 16;

/// The power of ten of the last digit to show.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Precision(i32);

fn exponent(value: f64) -> i32 {
    if value == 0.0 || !value.is_finite() { 0 } else { value.abs().log10().floor() as i32 }
}

impl Precision {
    /// Enough to show `digits` significant digits of `scale`.
    pub fn of(scale: f64, digits: i32) -> Self {
        Self(exponent(scale) + 1 - digits)
    }

    /// This many decimal places.
    pub fn places(places: i32) -> Self {
        Self(-places)
    }

    /// One more digit.
    pub fn finer(self) -> Self {
        Self(self.0 - 1)
    }

    /// `value` to this precision, or a dash if it is NaN.
    pub fn show(self, value: f64) -> String {
        if value.is_nan() {
            return "-".to_owned();
        }
        let value = if value.abs() < 0.5 * 10f64.powi(self.0) { 0.0 } else { value };
        if self.0.abs() <= MOST_PLACES && value.abs() < LARGEST_FIXED {
            format!("{value:.*}", (-self.0).max(0) as usize)
        } else if value == 0.0 {
            "0".to_owned()
        } else {
            format!("{value:.*e}", (exponent(value) - self.0).clamp(0, MOST_DIGITS) as usize)
        }
    }
}
