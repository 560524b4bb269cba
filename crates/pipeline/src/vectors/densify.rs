//! A segment that is straight in the mesh's CRS is a curve on the lattice. This adds the points that follow it.

use rasputin_raster::{Crs, CrsError};
use rasputin_vector::{Extent, Point, Shape};

use super::grid::Grid;

/// In metres. No map in use bends a line more tightly: that of longitude and latitude does so only beyond 89°.
const LEAST_RADIUS: f64 = 100_000.0;
/// In metres. A longer piece can curve like an S, so that its middle is on course and its quarters are not.
const LONGEST_PIECE: f64 = 5000.0;
/// More than the pixels' range has use for.
const MOST_HALVINGS: i32 = 40;

struct Piece {
    path: usize,
    /// The index of the segment in its path, and the share of it that lies before this piece's middle.
    place: (usize, f64),
    ends: [Point; 2],
}

/// Halves the segments that reach the DEM, all at once, until each piece is within a pixel of its course.
pub(super) fn densify(shapes: &mut [Shape], grid: &Grid, map: &Crs) -> Result<(), CrsError> {
    let (cell, pixel) = (grid.cell_m(), grid.pixel_m()[0]);
    let metres = |[a, b]: [Point; 2]| ((b[0] - a[0]) * cell[0]).hypot((b[1] - a[1]) * cell[1]);
    let may_stray = |piece: &Piece| {
        let length = metres(piece.ends);
        let most = length * length / (8.0 * LEAST_RADIUS);
        most > pixel && Extent::around(&piece.ends).grown(cell.map(|side| most / side)).overlaps(grid.nodes())
    };
    let mut paths: Vec<_> = shapes.iter_mut().flat_map(|shape| &mut shape.paths).collect();
    let segments = paths.iter().enumerate().flat_map(|(path, points)| {
        points.windows(2).enumerate().map(move |(index, ends)| Piece {
            path,
            place: (index, 0.5),
            ends: [ends[0], ends[1]],
        })
    });
    let mut pieces: Vec<_> = segments.filter(may_stray).collect();

    let mut added = Vec::new();
    for depth in 0..MOST_HALVINGS {
        if pieces.is_empty() {
            break;
        }
        let mut placed: Vec<_> = pieces.iter().map(|&Piece { ends: [a, b], .. }| [a, middle(a, b), b]).collect();
        grid.leave(placed.as_flattened_mut(), Some(map))?;
        let strays = |(piece, placed): &(Piece, [Point; 3])| {
            let (length, sag) = (metres(piece.ends), sag(*placed));
            // A larger sag means that the piece crosses a cut in the map.
            sag < 0.5 && (sag * length > pixel || length > LONGEST_PIECE)
        };
        let (straying, mut middles): (Vec<_>, Vec<_>) =
            pieces.drain(..).zip(placed).filter(strays).map(|(piece, [a, _, b])| (piece, middle(a, b))).unzip();
        grid.enter(&mut middles, Some(map))?;
        let quarter = 0.25 / 2f64.powi(depth);
        for (Piece { path, place: (index, share), ends: [a, b] }, point) in straying.into_iter().zip(middles) {
            if grid.reach().holds(point) {
                added.push((path, (index, share), point));
                let halves = [(share - quarter, [a, point]), (share + quarter, [point, b])];
                pieces.extend(
                    halves
                        .map(|(share, ends)| Piece { path, place: (index, share), ends })
                        .into_iter()
                        .filter(may_stray),
                );
            }
        }
    }

    added.sort_by(|(path, (index, share), _), (other_path, (other_index, other_share), _)| {
        (path, index).cmp(&(other_path, other_index)).then(share.total_cmp(other_share))
    });
    for of_path in added.chunk_by(|one, other| one.0 == other.0) {
        let (path, mut new) = (&mut *paths[of_path[0].0], of_path.iter().peekable());
        for (index, point) in std::mem::take(path).into_iter().enumerate() {
            path.push(point);
            path.extend(std::iter::from_fn(|| new.next_if(|(_, place, _)| place.0 == index)).map(|&(.., point)| point));
        }
    }
    Ok(())
}

fn middle(a: Point, b: Point) -> Point {
    [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0)
}

/// How far the second point is from the line through the others, as a share of their distance.
fn sag([a, point, b]: [Point; 3]) -> f64 {
    let (centre, chord) = (middle(a, b), [b[0] - a[0], b[1] - a[1]]);
    (chord[0] * (point[1] - centre[1]) - chord[1] * (point[0] - centre[0])).abs()
        / (chord[0].powi(2) + chord[1].powi(2))
}
