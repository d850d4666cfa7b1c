//! From values to pixels, and to the bins of a histogram.

use crate::summary::Precision;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    ends: [f64; 2],
    pub pixels: [f64; 2],
    /// Whether only whole numbers get a tick.
    is_whole: bool,
}

/// The least and the greatest finite value, set apart if they are too close to draw.
pub(super) fn range(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|own| own.is_finite());
    // Halved, their difference cannot overflow.
    let ends = finite.map(|own| [own.clamp(f64::MIN / 4.0, f64::MAX / 4.0); 2]);
    let [low, high] = ends.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]).unwrap_or([0.0; 2]);
    match low.abs().max(high.abs()) {
        size if high - low > (1e-13 * size).max(1e-300) => [low, high],
        size if size < 1e-290 => [-1.0, 1.0],
        size => [low - 0.1 * size, high + 0.1 * size],
    }
}

impl Scale {
    pub fn new(ends: [f64; 2], pixels: [f64; 2]) -> Self {
        Self { ends, pixels, is_whole: false }
    }

    /// One that holds all of `values`, with a little to spare.
    pub fn around(values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let [low, high] = range(values);
        Self::new([low - 0.03 * (high - low), high + 0.03 * (high - low)], pixels)
    }

    pub fn whole(self, is_whole: bool) -> Self {
        Self { is_whole, ..self }
    }

    pub fn over(mut self, pixels: [f64; 2]) -> Self {
        self.pixels = pixels;
        self
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.ends[0]..=self.ends[1]).contains(&value)
    }

    /// A value beyond an end is at that end.
    pub fn at(&self, value: f64) -> f64 {
        let ([low, high], [from, to]) = (self.ends, self.pixels);
        from + (to - from) * ((value - low) / (high - low)).clamp(0.0, 1.0)
    }

    /// Round values with their pixels, as close as the `room` that each needs allows.
    pub fn ticks(&self, room: impl Fn(&str) -> f64) -> Vec<(f64, String)> {
        let ([low, high], length) = (self.ends, (self.pixels[1] - self.pixels[0]).abs());
        let most = (length / 80.0).max(5.5);
        let power = 10f64.powf(((high - low) / most).log10().floor());
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0].map(|digit| digit * power);
        let ticks = |step: f64| {
            // A hair more, so that a power of ten is not rounded to the one below.
            let precision = Precision::of(1.001 * step, 1);
            let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
            let ticks: Vec<_> = multiples
                .map(|k| k as f64 * step)
                .map(|own| (self.at(own), precision.show(own)))
                .collect();
            ticks
                .iter()
                .all(|(_, label)| room(label) <= length * (step / (high - low)))
                .then_some(ticks)
        };
        let allowed =
            |step: &f64| (high - low) / step <= 1.4 * most && (*step > 0.9 || !self.is_whole);
        steps.into_iter().filter(allowed).find_map(ticks).unwrap_or_default()
    }
}

/// Equal bins. The outer two also take what is beyond them.
#[derive(Clone, Copy)]
pub(super) struct Bins {
    start: f64,
    pub width: f64,
    pub count: usize,
    pub is_whole: bool,
}

impl Bins {
    /// At most `most` of them. If `is_whole`, each has as many whole numbers.
    pub fn new([low, high]: [f64; 2], most: usize, is_whole: bool) -> Self {
        if !is_whole || high - low > 1e9 {
            return Self {
                start: low,
                width: (high - low) / most as f64,
                count: most,
                is_whole: false,
            };
        }
        let numbers = high.round() - low.round() + 1.0;
        let width = (numbers / most as f64).ceil();
        Self { start: low.round() - 0.5, width, count: (numbers / width).ceil() as usize, is_whole }
    }

    /// The value that is `bins` from the start.
    pub fn edge(&self, bins: f64) -> f64 {
        self.start + self.width * bins
    }

    pub fn scale(&self, pixels: [f64; 2]) -> Scale {
        Scale::new([self.start, self.edge(self.count as f64)], pixels).whole(self.is_whole)
    }

    pub fn counts(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut counts = vec![0.0; self.count];
        for value in values.into_iter().filter(|own| !own.is_nan()) {
            counts[(((value - self.start) / self.width) as usize).min(self.count - 1)] += 1.0;
        }
        counts
    }

    /// The outline of a bar for each bin.
    pub fn bars<'a>(
        &'a self,
        heights: &'a [f64],
        [x, y]: [Scale; 2],
    ) -> impl Iterator<Item = [[f64; 2]; 4]> {
        heights.iter().enumerate().filter(|(_, height)| **height > 0.0).map(
            move |(bin, &height)| {
                let [left, right] = [0.06, 0.94].map(|side| x.at(self.edge(bin as f64 + side)));
                [[left, y.at(0.0)], [left, y.at(height)], [right, y.at(height)], [right, y.at(0.0)]]
            },
        )
    }
}

pub(super) fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|own| own.fract() == 0.0)
}
