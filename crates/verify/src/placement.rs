//! The way between the DEM's lattice and the coordinates of a mesh file.

/// A conversion that could not be made.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot convert between the coordinates of the DEM and of the mesh: {0}")]
pub struct PlacementError(pub String);

/// Converts `[col, row]` to written `[x, y]` and back, in place.
pub trait Placement: Sync {
    fn to_written(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError>;

    fn to_lattice(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError>;

    /// Whether lines that are straight on the lattice are straight as written.
    fn is_affine(&self) -> bool;
}

/// A north-up grid whose node (0, 0) lies at `x_min`, `y_max`.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub x_min: f64,
    pub y_max: f64,
    pub dx: f64,
    pub dy: f64,
}

impl Affine {
    /// The written position of `[col, row]`.
    pub fn place(&self, [col, row]: [f64; 2]) -> [f64; 2] {
        [self.x_min + col * self.dx, self.y_max - row * self.dy]
    }
}

impl Placement for Affine {
    fn to_written(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        for point in points {
            *point = self.place(*point);
        }
        Ok(())
    }

    fn to_lattice(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        for [x, y] in points {
            (*x, *y) = ((*x - self.x_min) / self.dx, (self.y_max - *y) / self.dy);
        }
        Ok(())
    }

    fn is_affine(&self) -> bool {
        true
    }
}
