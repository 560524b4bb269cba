//! The lines that a mesh must follow, and the area that it must keep to.

use rasputin_noding::Feature;

#[derive(Clone, Debug)]
pub struct Constraints {
    /// Pixel `[x, y]` lies at column `x / pixels_per_cell[0]` and row `y / pixels_per_cell[1]`, so that every node is
    /// a pixel. Pixels should be about square on the ground.
    pub pixels_per_cell: [u32; 2],
    pub features: Vec<Feature>,
    /// The angle that the first mesh is brought to, before any height is looked at.
    pub start_min_angle_deg: f64,
    /// Whether a node that is very near a line is first tried as its foot on the line.
    pub feet: bool,
}

impl Constraints {
    /// Any finer, and a pixel would be within the rounding that the kernel allows for.
    pub const MAX_PIXELS_PER_CELL: u32 = 1_000_000;
}
