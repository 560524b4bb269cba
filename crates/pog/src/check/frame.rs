//! The criteria of place: CRS, rung, extent, name and overview levels.

use std::path::Path;

use gdal::spatial_ref::SpatialRef;
use rasputin_raster::Shape;

use super::report::{Finding, Kind, ensure};
use super::tiff::Image;
use crate::{Extent, Rung, TileName};

/// The share of a cell by which a subpog's corner may miss a grid line, since few have an exact double.
const ALIGNMENT: f64 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frame {
    pub rung: Rung,
    pub extent: Extent,
}

pub(super) fn crs(found: Option<SpatialRef>) -> Finding {
    let found = found.ok_or("it declares none")?;
    let is_named = found.authority().is_ok_and(|code| code == "EPSG:4326");
    ensure!(is_named, "{} is not EPSG:4326", found.name().unwrap_or_default());
    Ok("EPSG:4326".into())
}

pub(super) fn rung([_, width, x_per_row, _, y_per_col, height]: [f64; 6]) -> Result<Rung, String> {
    ensure!(x_per_row == 0.0 && y_per_col == 0.0 && height < 0.0, "its grid is rotated or upside down");
    let exact = Rung::all().into_iter().find(|rung| [width, -height] == [rung.degrees(); 2]);
    exact.ok_or_else(|| {
        let near = Rung::snap([width, -height], Shape { rows: 1, cols: 1 });
        let hint = near.map_or(String::new(), |rung| format!("; {rung} is exactly {}", rung.degrees()));
        format!("cells of {width} x {} are no rung{hint}", -height)
    })
}

impl Frame {
    pub fn of(rung: Rung, [west, _, _, north, ..]: [f64; 6], Shape { rows, cols }: Shape) -> Result<Self, String> {
        let corner = [(west + 180.0) / rung.degrees(), (90.0 - north) / rung.degrees()];
        let is_aligned = corner.iter().all(|index| (index - index.round()).abs() <= ALIGNMENT && index.abs() < 1e15);
        ensure!(is_aligned, "its corner at {west}, {north} is not a whole number of cells from -180, 90");
        let [col, row] = corner.map(|index| index.round() as i64);
        let frame = Self { rung, extent: Extent { row, col, rows, cols } };
        ensure!(frame.extent.shared_with(rung.globe()) == Some(frame.extent), "it reaches beyond the globe");
        let is_exact = frame.kind() != Kind::Pog || [west, north] == [-180.0, 90.0];
        ensure!(is_exact, "its corner is {west}, {north}, and not exactly -180, 90");
        Ok(frame)
    }

    pub fn kind(self) -> Kind {
        match self.extent == self.rung.globe() {
            true => Kind::Pog,
            false if self.is_tile() => Kind::Tile,
            false => Kind::Subpog,
        }
    }

    fn is_tile(self) -> bool {
        let corner = self.rung.degree_box(self.extent);
        self.extent == self.rung.globe() || corner.is_some_and(|corner| self.rung.tile_index(corner).is_some())
    }

    pub fn extent_as(self, asked: Option<Kind>) -> Finding {
        let (kind, bounds) = (self.kind(), self.rung.bounds(self.extent));
        match asked {
            Some(Kind::Pog) if kind != Kind::Pog => Err(format!("it spans only {bounds}, not the globe")),
            Some(Kind::Tile) if !self.is_tile() => Err(format!("{bounds} is no cell of the rung's tile grid")),
            Some(Kind::TileSet) => Err("it is one raster, and a tile set is given by its VRT".into()),
            _ if kind == Kind::Pog => Ok("the globe".into()),
            _ => Ok(format!("a {kind}: {bounds}")),
        }
    }

    pub fn name(self, path: &Path) -> Finding {
        let Some(name) = TileName::of(path) else { return Ok("claims no extent".into()) };
        ensure!(name.rung == self.rung, "it claims {}, and the cells are {}", name.rung, self.rung);
        let is_right = self.rung.degree_box(self.extent) == Some(name.place);
        ensure!(is_right, "it claims {}, and the file spans {}", name.place, self.rung.bounds(self.extent));
        Ok("gives its rung and extent".into())
    }

    pub fn levels(self, levels: &[&Image]) -> Finding {
        let (Shape { rows, cols }, factors) = (self.extent.shape(), self.rung.levels_within(self.extent.shape()));
        let due = factors.iter().map(|&factor| Shape { rows: rows / factor as usize, cols: cols / factor as usize });
        let found = levels[1..].iter().map(|image| image.shape);
        let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
        let sizes = |shapes: Vec<Shape>| list(shapes.iter().map(|s| format!("{}x{}", s.rows, s.cols)).collect());
        let is_right = due.clone().eq(found.clone());
        ensure!(is_right, "the file holds {}, and should hold {}", sizes(found.collect()), sizes(due.collect()));
        Ok(list(factors.iter().map(u64::to_string).collect()))
    }
}
