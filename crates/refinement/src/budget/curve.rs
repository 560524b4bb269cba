//! Foresees how the triangle count answers to the tolerance: as a power of it, fitted to the last two meshes.

/// The power on most land, until one is measured.
pub const USUAL_POWER: f64 = 1.7;
/// Fewer triangles than this say little about the power.
const FEW: f64 = 100.0;
/// No step divides the tolerance by more.
const LONGEST_STEP: f64 = 8.0;

/// A tolerance, and the triangles of a mesh that meets it.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub tolerance: f64,
    pub count: usize,
}

#[derive(Clone, Copy)]
pub struct Curve {
    /// The triangles that no tolerance saves.
    fixed: f64,
    pub power: f64,
}

impl Curve {
    pub fn new(fixed: usize) -> Self {
        Self { fixed: fixed as f64, power: USUAL_POWER }
    }

    /// The part of a count that the heights ask for.
    pub fn excess(&self, count: f64) -> f64 {
        (count - self.fixed).max(0.02 * count) + 4.0
    }

    pub fn grown(&self, count: usize, factor: f64) -> f64 {
        self.fixed + factor * self.excess(count as f64)
    }

    pub fn fit(&mut self, from: Sample, to: Sample) {
        let [before, after] = [from, to].map(|sample| self.excess(sample.count as f64));
        // `libm` gives the same last bit on every platform.
        let power = libm::log(after / before) / libm::log(from.tolerance / to.tolerance);
        if from.count == to.count {
            self.power /= 3.0;
        } else if power.is_finite() {
            self.power = power.clamp(if before < FEW { USUAL_POWER } else { 0.05 }, 6.0);
        }
    }

    pub fn tolerance_for(&self, from: Sample, count: f64) -> f64 {
        let ratio = libm::pow(self.excess(from.count as f64) / self.excess(count), 1.0 / self.power);
        from.tolerance * ratio.clamp(1.0 / LONGEST_STEP, LONGEST_STEP)
    }
}

/// Up to four digits, since the tolerance is stated to the user.
pub fn rounded_up(tolerance: f64) -> f64 {
    let parsed = |number: f64| format!("{number:.3e}").parse().unwrap_or(number);
    let nearest = parsed(tolerance);
    if nearest >= tolerance { nearest } else { parsed(nearest + libm::exp10(libm::log10(tolerance).floor() - 3.0)) }
}
