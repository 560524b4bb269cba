//! What the caller asks of the mesh.

use std::str::FromStr;

use pulp::{Arch, Simd, WithSimd};

use crate::pieces::Frame;
use crate::{AreaLimit, Drainage, LocalTolerance};

#[derive(Clone, Debug)]
pub struct Goal {
    /// The largest vertical error, in the unit of the heights.
    pub tolerance: f64,
    /// Takes the place of the tolerance: the least one is sought that this many triangles can meet.
    pub budget: Option<usize>,
    /// 0 allows any angle.
    pub min_angle_deg: f64,
    /// A void that is spanned has no vertex, so triangles over one can be larger.
    pub max_area: Option<AreaLimit>,
    /// Holds where it is less than `tolerance`.
    pub local_tolerance: Option<LocalTolerance>,
    pub effort: Effort,
    /// Whether voids that data encloses are spanned by triangles.
    pub bridge_voids: bool,
    /// With it, the mesh has no pit.
    pub drainage: Option<Drainage>,
    /// Present for a piece of a larger mesh, whose constraints must then mark it out.
    pub frame: Option<Frame>,
    /// What memory can hold. A job that needs more fails; the limit never changes a mesh.
    pub max_triangles: usize,
    /// Heights of up to this size are kept whole. That never changes a mesh either.
    pub spare_bytes: usize,
    pub measure_errors: bool,
    pub instructions: Instructions,
}

impl Goal {
    /// The default settings at this tolerance.
    pub fn within(tolerance: f64) -> Self {
        Self {
            tolerance,
            budget: None,
            min_angle_deg: 10.0,
            max_area: None,
            local_tolerance: None,
            effort: Effort::default(),
            bridge_voids: false,
            drainage: None,
            frame: None,
            max_triangles: usize::MAX,
            spare_bytes: 0,
            measure_errors: false,
            instructions: Instructions::default(),
        }
    }
}

/// Time against triangle count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Insertion alone.
    Fast,
    /// Insertion, then removal of the vertices that later ones made needless.
    #[default]
    Balanced,
    /// Those, then a search that moves vertices until more of them can go.
    Best,
}

/// The vector instructions to scan with; by default the widest that the machine has. All give the same mesh.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instructions(pub(crate) Arch);

impl Instructions {
    /// Runs a closure compiled for these instructions, as far as it is inlined.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnMut() -> R) -> R {
        struct Call<F>(F);
        impl<R, F: FnMut() -> R> WithSimd for Call<F> {
            type Output = R;

            #[inline(always)]
            fn with_simd<S: Simd>(mut self, _: S) -> R {
                self.0()
            }
        }
        self.0.dispatch(Call(work))
    }
}

impl FromStr for Instructions {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let arch = match name {
            "scalar" => Some(Arch::Scalar),
            #[cfg(target_arch = "x86_64")]
            "avx2" => pulp::x86::V3::try_new().map(Arch::V3),
            #[cfg(target_arch = "x86_64")]
            "avx512" => pulp::x86::V4::try_new().map(Arch::V4),
            #[cfg(target_arch = "aarch64")]
            "neon" => pulp::aarch64::Neon::try_new().map(Arch::Neon),
            _ => None,
        };
        arch.map(Self).ok_or_else(|| format!("this machine has no instruction set named {name:?}"))
    }
}
