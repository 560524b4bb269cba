//! The lines that a mesh must follow, and the area that it must keep to.

use rasputin_mesh::Kind;
use rasputin_noding::{Arrangement, Cover, Feature, Role, arrange};
use rayon::prelude::*;

use crate::geometry::Point;
use crate::outline::Outline;
use crate::pieces::Frame;
use crate::terrain::{Nearby, Terrain};
use crate::{Ground, RefineError};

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

    /// Nodes the features together with the outline of the data, and lays what is inside on the terrain.
    pub(crate) fn cut(
        mut self,
        data: &Outline,
        terrain: &Terrain,
        frame: Option<&Frame>,
        ground: &Ground,
    ) -> Result<(Outline, Arrangement), RefineError> {
        let [across, down] = self.pixels_per_cell.map(f64::from);
        let pixel = |point: usize| [(data.points[point].x * across) as i64, (data.points[point].y * down) as i64];
        let paths = data.segments.iter().map(|segment| segment.map(pixel).into()).collect();
        self.features.push(Feature { paths, mask: Kind::DataEdge.bit(), role: Role::Data });
        let mut arrangement = arrange(&self.features)?;
        frame.into_iter().for_each(|frame| frame.divide(&mut arrangement, self.pixels_per_cell, terrain, ground));
        if arrangement.borders.is_empty() {
            return Err(RefineError::NoOverlap);
        }
        let points: Vec<Point> = (arrangement.vertices.par_iter())
            .map_init(|| Nearby::new(terrain), |nearby, &[x, y]| nearby.drape_line(x as f64 / across, y as f64 / down))
            .collect();
        terrain.check()?;
        if let Some(&point) = points.iter().find(|point| point.z.is_nan()) {
            return Err(RefineError::degenerate(point));
        }
        let ends_where = |is_outline: bool| {
            let borders =
                arrangement.borders.iter().filter(|border| border.sides.contains(&Cover::Outside) == is_outline);
            borders.map(|border| border.ends.map(|end| end as usize)).collect()
        };
        let (segments, lines) = (ends_where(true), ends_where(false));
        Ok((Outline { points, segments, lines, pixels_per_cell: self.pixels_per_cell }, arrangement))
    }
}
