//! The scalar types that densities are written over, and the functions on them.

mod column;
pub(crate) mod dense;
mod dual;
pub(crate) mod lanes;
#[doc(hidden)]
pub mod ops;
mod real;
mod special;
#[cfg(test)]
mod tests;

pub(crate) use column::Column;
pub(crate) use dual::Dual;
pub use real::Real;
pub(crate) use special::ln_1p_square;
pub use special::ln_rising;
pub(crate) use special::polynomial;

/// ln √(2π), the normalising constant of a standard Normal.
pub const LN_SQRT_2PI: f64 = 0.918_938_533_204_672_8;
