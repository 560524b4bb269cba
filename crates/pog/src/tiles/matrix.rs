//! The published tile grids, as an OGC Tile Matrix Set (17-083r4).

use serde_json::{Value, json};

use crate::{DegreeBox, Rung};

const CRS84: &str = "http://www.opengis.net/def/crs/OGC/1.3/CRS84";
const METRES_PER_DEGREE: f64 = 111_319.490_793_273_6;
/// The standard's pixel, in metres.
const PIXEL: f64 = 0.000_28;
const GLOBE: DegreeBox = DegreeBox { south: -90, west: -180, height: 180, width: 360 };

/// The standard's tileRow and tileCol, from the north-west. Its tileMatrix is the rung's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileIndex {
    pub row: u32,
    pub col: u32,
}

impl DegreeBox {
    /// None unless this is a cell of the global grid of squares with that edge.
    pub fn index(self, edge: i32) -> Option<TileIndex> {
        let steps = |degrees: i32| u32::try_from(degrees.checked_div(edge)?).ok();
        let index = TileIndex { row: steps(90 - self.south - edge)?, col: steps(self.west + 180)? };
        (Self::at(index, edge) == Some(self)).then_some(index)
    }

    /// None beyond the globe, and for an edge that does not divide it.
    pub fn at(TileIndex { row, col }: TileIndex, edge: i32) -> Option<Self> {
        let rows = u32::try_from(180_i32.checked_div(edge)?).ok().filter(|_| 180 % edge == 0)?;
        let corner = || (90 - (row as i32 + 1) * edge, col as i32 * edge - 180);
        (row < rows && col < 2 * rows).then(corner).map(|(south, west)| Self { south, west, height: edge, width: edge })
    }
}

impl Rung {
    /// The edge of the published tiles. None where the global POG is the one tile.
    pub fn tile_degrees(self) -> Option<i32> {
        match self.arcseconds().to_integer() {
            ..3 => Some(1),
            3 => Some(5),
            4..90 => Some(10),
            90.. => None,
        }
    }

    /// None unless the box is one of the published tiles.
    pub fn tile_index(self, place: DegreeBox) -> Option<TileIndex> {
        self.tile_degrees().map_or((place == GLOBE).then_some(TileIndex { row: 0, col: 0 }), |edge| place.index(edge))
    }

    /// None beyond the matrix.
    pub fn tile_at(self, index: TileIndex) -> Option<DegreeBox> {
        let only = (index == TileIndex { row: 0, col: 0 }).then_some(GLOBE);
        self.tile_degrees().map_or(only, |edge| DegreeBox::at(index, edge))
    }
}

/// The JSON document, with one matrix for each rung, finest first.
pub fn tile_matrix_set() -> Value {
    let matrix = |rung: Rung| {
        let [rows, cols] = rung.tile_degrees().map_or([1, 1], |edge| [180 / edge as usize, 360 / edge as usize]);
        json!({
            "id": rung.to_string(),
            "scaleDenominator": rung.degrees() * METRES_PER_DEGREE / PIXEL,
            "cellSize": rung.degrees(),
            "cornerOfOrigin": "topLeft",
            "pointOfOrigin": [-180.0, 90.0],
            "tileWidth": rung.shape().cols / cols,
            "tileHeight": rung.shape().rows / rows,
            "matrixWidth": cols,
            "matrixHeight": rows,
        })
    };
    json!({
        "id": "EEPyramidCRS84",
        "title": "The grids and tiles of Pyramidal Cloud-Optimized GeoTIFFs",
        "crs": CRS84,
        "orderedAxes": ["Lon", "Lat"],
        "boundingBox": { "lowerLeft": [-180.0, -90.0], "upperRight": [180.0, 90.0], "crs": CRS84 },
        "tileMatrices": Rung::all().into_iter().map(matrix).collect::<Vec<_>>(),
    })
}
