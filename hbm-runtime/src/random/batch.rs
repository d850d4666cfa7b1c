//! Many Normal, Gamma or Beta draws at once. Redrawing the groups is most of a collapsed fit's time.

use std::f64::consts::TAU;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use rand::{Rng, RngExt};

use super::Stream;
use crate::distributions::{Beta, Distribution};
use crate::math::Real;
use crate::math::lanes::{LANES, Lanes};
use crate::math::polynomial;
use crate::monitor::Monitor;

/// Below this, a Gamma draw may underflow, and a Beta of two such shapes would be 0 / 0.
const SMALLEST_SAFE_SHAPE: f64 = 0.1;

/// How many draws are made ahead. A request for a quarter as many is met directly.
const STOCK: usize = 512;

/// One chain's randomness: a stream for single draws, and eight more that advance together.
pub(crate) struct Batch {
    pub stream: Stream,
    /// It is here because every move has its chain's batch.
    pub monitor: Option<Arc<Monitor>>,
    level: Level,
    state: [[u64; LANES]; 4],
    /// Draws that are made ahead, by [`Kind`]. A few at a time would wait on each logarithm.
    stocks: [Vec<f64>; 3],
    spare: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Kind {
    Normal,
    Uniform,
    StudentSpread,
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
        Self { stream, monitor: None, level, state, stocks: Default::default(), spare: Vec::new() }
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
        self.take(Kind::Normal, out);
    }

    /// Fills `out` with numbers between 0 and 1.
    pub fn uniforms(&mut self, out: &mut [f64]) {
        self.take(Kind::Uniform, out);
    }

    /// Fills `out` with factors that each make a Normal vector a Student-t of 2 degrees of freedom.
    pub fn student_spreads(&mut self, out: &mut [f64]) {
        self.take(Kind::StudentSpread, out);
    }

    #[inline]
    fn take(&mut self, kind: Kind, out: &mut [f64]) {
        if out.len() >= STOCK / 4 {
            return self.make(kind, out);
        }
        if self.stocks[kind as usize].len() < out.len() {
            let mut stock = std::mem::take(&mut self.stocks[kind as usize]);
            let left = stock.len();
            stock.resize(left + STOCK, 0.0);
            self.make(kind, &mut stock[left..]);
            self.stocks[kind as usize] = stock;
        }
        let stock = &mut self.stocks[kind as usize];
        let left = stock.len() - out.len();
        out.copy_from_slice(&stock[left..]);
        stock.truncate(left);
    }

    fn make(&mut self, kind: Kind, out: &mut [f64]) {
        let chunks = 0..out.len().div_ceil(LANES);
        match kind {
            // Short loops keep the processor busy, where one long chain of operations would not.
            Kind::Normal => generating!(self, generator => {
                let (pairs, rest) = out.as_chunks_mut::<{ 2 * LANES }>();
                for pair in pairs.iter_mut() {
                    generator.uniform().store_part(pair, 0);
                    generator.uniform().store_part(pair, 1);
                }
                for pair in pairs.iter_mut() {
                    radius(Lanes::part(generator.simd, pair, 0, 0.0)).store_part(pair, 0);
                }
                for pair in pairs {
                    let radius = Lanes::part(generator.simd, pair, 0, 0.0);
                    let (sine, cosine) = direction(Lanes::part(generator.simd, pair, 1, 0.0));
                    (radius * sine).store_part(pair, 0);
                    (radius * cosine).store_part(pair, 1);
                }
                for at in 0..rest.len().div_ceil(LANES) {
                    generator.normal().store_part(rest, at);
                }
            }),
            Kind::Uniform => generating!(self, generator => for at in chunks {
                generator.uniform().store_part(out, at);
            }),
            Kind::StudentSpread => generating!(self, generator => for at in chunks {
                (-generator.uniform().ln()).sqrt().recip().store_part(out, at);
            }),
        }
    }

    pub fn gammas(&mut self, shapes: &[f64], rates: &[f64], out: &mut [f64]) {
        self.standard_gammas(shapes, out);
        out.iter_mut()
            .zip(rates)
            .for_each(|(draw, rate)| *draw = Real::max(*draw / rate, f64::MIN_POSITIVE));
    }

    /// Marsaglia and Tsang's (2000) method. Each draw has one try in lanes, and the few that fail are
    /// made singly.
    fn standard_gammas(&mut self, shapes: &[f64], out: &mut [f64]) {
        self.normals(out);
        let mut any_failed = false;
        generating!(self, generator => for at in 0..out.len().div_ceil(LANES) {
            // The padding has a shape whose draws are seldom rejected.
            let (shape, normal) = (Lanes::part(generator.simd, shapes, at, 100.0), Lanes::part(generator.simd, out, at, 0.0));
            let draw = generator.try_gamma(shape, normal);
            any_failed |= draw.any_less(draw.constant(0.0));
            draw.store_part(out, at);
        });
        for (draw, &shape) in
            out.iter_mut().zip(shapes).filter(|(draw, _)| any_failed && **draw < 0.0)
        {
            *draw =
                rand_distr::Gamma::new(shape, 1.0).map_or(f64::NAN, |law| self.stream.sample(law));
        }
    }

    pub fn betas(&mut self, a: &[f64], b: &[f64], out: &mut [f64]) {
        let (mut any_tiny, mut others) = (false, std::mem::take(&mut self.spare));
        others.resize(STOCK, 0.0);
        for ((a, b), out) in a.chunks(STOCK).zip(b.chunks(STOCK)).zip(out.chunks_mut(STOCK)) {
            let others = &mut others[..out.len()];
            self.standard_gammas(a, out);
            self.standard_gammas(b, others);
            dispatch!(self.level, simd => for at in 0..out.len().div_ceil(LANES) {
                let larger = Lanes::part(simd, a, at, 1.0).max(Lanes::part(simd, b, at, 1.0));
                any_tiny |= larger.any_less(larger.constant(SMALLEST_SAFE_SHAPE));
                let (first, second) = (Lanes::part(simd, out, at, 1.0), Lanes::part(simd, others, at, 1.0));
                Beta::interior(first / (first + second)).store_part(out, at);
            });
        }
        self.spare = others;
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
        let (radius, (sine, cosine)) = (radius(self.uniform()), direction(self.uniform()));
        self.spare_normal = Some(radius * sine);
        radius * cosine
    }

    /// A Gamma draw from a Normal one, or −1 where that is rejected or the shape is invalid.
    #[inline(always)]
    fn try_gamma(&mut self, shape: Lanes<S>, normal: Lanes<S>) -> Lanes<S> {
        let (zero, one) = (shape.constant(0.0), shape.constant(1.0));
        let d = shape.if_less(one, shape + 1.0, shape) - 1.0 / 3.0;
        let (step, u) = (normal / (d * 9.0).sqrt(), self.uniform());
        let cube = (step + 1.0) * (step + 1.0) * (step + 1.0);
        // The log ratio is 3d times the remainder of ln(1 + step) after three terms, which is at
        // least −step⁴ / (4 min(1, 1 + step)). That bound nearly always decides.
        let (square, base) = (step * step, (step + 1.0).min(one));
        let mut margin = (-u + 1.0) * base - square * square * (d * 0.75);
        if margin.any_less(zero) {
            let remainder = step.ln_1p() - step + square * (-step / 3.0 + 0.5);
            margin = margin.if_less(zero, (remainder * d * 3.0).exp() - u, margin);
        }
        let mut draw = d * cube;
        if shape.any_less(one) {
            // Gamma(a) = Gamma(a + 1) · U^(1/a).
            draw = shape.if_less(one, draw * (self.uniform().ln() / shape).exp(), draw);
        }
        zero.if_less(margin, draw, -one)
    }
}

#[inline(always)]
fn radius<S: Simd>(uniform: Lanes<S>) -> Lanes<S> {
    (uniform.ln() * -2.0).sqrt()
}

/// The sine and cosine of a uniform angle.
#[inline(always)]
fn direction<S: Simd>(uniform: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    // A quarter of the angle is within the series' range, and two doublings restore it.
    let angle = (uniform - 0.5) * (TAU / 4.0);
    let square = angle * angle;
    let mut sine = polynomial(square, const { alternating_series(1) }) * angle;
    let mut cosine = polynomial(square, const { alternating_series(0) });
    for _ in 0..2 {
        (sine, cosine) = (sine * cosine * 2.0, (cosine - sine) * (cosine + sine));
    }
    (sine, cosine)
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
