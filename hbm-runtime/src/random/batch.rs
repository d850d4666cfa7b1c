//! Many Normal, Gamma or Beta draws at once. Redrawing the groups is most of a collapsed fit's time.

use std::f64::consts::TAU;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use rand::Rng;

use super::Stream;
use crate::distributions::{Beta, Distribution};
use crate::math::Real;
use crate::math::lanes::{LANES, Lanes};
use crate::math::polynomial;
use crate::monitor::Monitor;

/// Below this, a Gamma draw may underflow, and a Beta of two such shapes would be 0 / 0.
const SMALLEST_SAFE_SHAPE: f64 = 0.1;

/// One chain's randomness: a stream for single draws, and eight more that advance together.
pub(crate) struct Batch {
    pub stream: Stream,
    /// It is here because every move has its chain's batch.
    pub monitor: Option<Arc<Monitor>>,
    level: Level,
    state: [[u64; LANES]; 4],
}

/// Xoshiro256++ in each lane (Blackman and Vigna 2021): the same generator as [`Stream`].
struct Generator<S: Simd> {
    simd: S,
    state: [fearless_simd::u64x8<S>; 4],
    spare_normal: Option<Lanes<S>>,
}

/// Runs `$body` with a [`Generator`] that continues from the batch's state.
macro_rules! generating {
    ($batch:expr, $generator:ident => $body:expr) => {
        dispatch!($batch.level, simd => {
            let mut $generator = Generator::resume(simd, &$batch.state);
            $body;
            $generator.suspend(&mut $batch.state);
        })
    };
}

impl Batch {
    pub fn new(mut stream: Stream, level: Level) -> Self {
        let state = std::array::from_fn(|_| std::array::from_fn(|_| stream.next_u64()));
        Self { stream, monitor: None, level, state }
    }

    pub fn watched_by(self, monitor: &Option<Arc<Monitor>>) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Whether the fit has been stopped. Moves then do nothing, so that every loop of them soon ends.
    #[inline]
    pub fn must_stop(&self) -> bool {
        self.monitor.as_ref().is_some_and(|monitor| monitor.poll())
    }

    /// Fills `out` with standard Normals.
    pub fn normals(&mut self, out: &mut [f64]) {
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            generator.normal().store_part(out, at);
        })
    }

    /// Fills `out` with numbers between 0 and 1.
    pub fn uniforms(&mut self, out: &mut [f64]) {
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            generator.uniform().store_part(out, at);
        })
    }

    /// Fills `out` with factors that each make a Normal vector a Student-t of 2 degrees of freedom.
    pub fn student_spreads(&mut self, out: &mut [f64]) {
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            (-generator.uniform().ln()).sqrt().recip().store_part(out, at);
        })
    }

    pub fn gammas(&mut self, shapes: &[f64], rates: &[f64], out: &mut [f64]) {
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            let draw = generator.gamma(generator.shapes(shapes, at)) / generator.shapes(rates, at);
            draw.max(draw.constant(f64::MIN_POSITIVE)).store_part(out, at);
        })
    }

    pub fn betas(&mut self, a: &[f64], b: &[f64], out: &mut [f64]) {
        let mut any_tiny = false;
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            let (a, b) = (generator.shapes(a, at), generator.shapes(b, at));
            any_tiny |= a.max(b).any_less(a.constant(SMALLEST_SAFE_SHAPE));
            let (first, second) = (generator.gamma(a), generator.gamma(b));
            Beta::interior(first / (first + second)).store_part(out, at);
        });
        for k in (0..out.len()).take_while(|_| any_tiny) {
            if a[k].max(b[k]) < SMALLEST_SAFE_SHAPE {
                out[k] = Beta::sample([a[k], b[k]], &mut self.stream);
            }
        }
    }
}

impl<S: Simd> Generator<S> {
    #[inline(always)]
    fn resume(simd: S, [a, b, c, d]: &[[u64; LANES]; 4]) -> Self {
        use fearless_simd::{SimdBase, u64x8};
        let (a, b) = (u64x8::load_array_ref(simd, a), u64x8::load_array_ref(simd, b));
        let (c, d) = (u64x8::load_array_ref(simd, c), u64x8::load_array_ref(simd, d));
        Self { simd, state: [a, b, c, d], spare_normal: None }
    }

    #[inline(always)]
    fn suspend(self, state: &mut [[u64; LANES]; 4]) {
        for (saved, word) in state.iter_mut().zip(self.state) {
            *saved = fearless_simd::SimdBase::to_array(word);
        }
    }

    #[inline(always)]
    fn bits(&mut self) -> fearless_simd::u64x8<S> {
        let [a, b, c, d] = self.state;
        let (sum, ac, bd) = (a + d, c ^ a, d ^ b);
        self.state = [a ^ bd, b ^ ac, ac ^ (b << 17), (bd << 45) | (bd >> 19)];
        ((sum << 23) | (sum >> 41)) + a
    }

    /// Uniform on the midpoints of 2⁵² steps from 0 to 1.
    #[inline(always)]
    fn uniform(&mut self) -> Lanes<S> {
        Lanes::from_bits((self.bits() >> 12) | 1f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
    }

    /// Box and Muller's method.
    #[inline(always)]
    fn normal(&mut self) -> Lanes<S> {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        let radius = (self.uniform().ln() * -2.0).sqrt();
        // A quarter of the angle is within the series' range, and two doublings restore it.
        let angle = (self.uniform() - 0.5) * (TAU / 4.0);
        let square = angle * angle;
        let mut sine = polynomial(square, const { alternating_series(1) }) * angle;
        let mut cosine = polynomial(square, const { alternating_series(0) });
        for _ in 0..2 {
            (sine, cosine) = (sine * cosine * 2.0, (cosine - sine) * (cosine + sine));
        }
        self.spare_normal = Some(radius * sine);
        radius * cosine
    }

    /// Padded with a shape whose draws are seldom rejected.
    #[inline(always)]
    fn shapes(&self, shapes: &[f64], at: usize) -> Lanes<S> {
        Lanes::part(self.simd, shapes, at, 100.0)
    }

    /// Marsaglia and Tsang's (2000) method, repeated until every lane has accepted.
    #[inline(always)]
    fn gamma(&mut self, shape: Lanes<S>) -> Lanes<S> {
        let (zero, one) = (shape.constant(0.0), shape.constant(1.0));
        let d = shape.if_less(one, shape + 1.0, shape) - 1.0 / 3.0;
        let spread = (d * 9.0).sqrt().recip();
        // Negative while a lane has no draw. An invalid shape gives NaN, and never waits.
        let mut draw = zero * spread * d - 1.0;
        while draw.any_less(draw.constant(0.0)) {
            let (x, u) = (self.normal(), self.uniform());
            let step = x * spread;
            let cube = (step + 1.0) * (step + 1.0) * (step + 1.0);
            // The log ratio is 3d times the remainder of ln(1 + step) after three terms, which is at
            // least −step⁴ / (4 min(1, 1 + step)). That bound nearly always decides.
            let (square, base) = (step * step, (step + 1.0).min(one));
            let mut margin = (-u + 1.0) * base - square * square * (d * 0.75);
            if margin.any_less(margin.constant(0.0)) {
                let remainder = step.ln_1p() - step + square * (-step / 3.0 + 0.5);
                margin = margin.if_less(zero, (remainder * d * 3.0).exp() - u, margin);
            }
            draw = draw.if_less(zero, zero.if_less(margin, d * cube, -one), draw);
        }
        if shape.any_less(shape.constant(1.0)) {
            // Gamma(a) = Gamma(a + 1) · U^(1/a).
            draw = shape.if_less(one, draw * (self.uniform().ln() / shape).exp(), draw);
        }
        draw
    }
}

/// The Taylor coefficients in x² of the cosine (`offset` 0), or of the sine over x (1).
#[inline(always)]
const fn alternating_series(offset: usize) -> [f64; 9] {
    let (mut terms, mut k) = ([1.0; 9], 1);
    while k < terms.len() {
        terms[k] = -terms[k - 1] / ((2 * k + offset - 1) * (2 * k + offset)) as f64;
        k += 1;
    }
    terms
}
