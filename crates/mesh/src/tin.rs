//! The mesh as flat arrays.

/// A triangulated surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tin {
    /// x, y and height. Meshers give x as the column and y as the row, until the mesh is placed on the map.
    pub points: Vec<[f64; 3]>,
    /// Counter-clockwise on the map, where rows run south.
    pub triangles: Vec<[u32; 3]>,
}
