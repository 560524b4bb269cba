//! A sound mesh passes, and each fault planted in it is found by name.

use rasputin_mesh::Tin;
use rasputin_raster::{Block, Heights, Shape};
use rasputin_verify::{Affine, Claims, Error, Fault, Placement, PlacementError, Report, verify};

const GRID: Affine = Affine { x_min: 500_000.3, y_max: 7_900_000.7, dx: 0.7, dy: 0.3 };
/// Tall enough for three bands.
const SHAPE: Shape = Shape { rows: 133, cols: 9 };
const STEP: usize = 4;
const ACROSS: u32 = 3;

/// A tilted plane, and a mesh of every fourth node.
struct Case {
    heights: Vec<f64>,
    tin: Tin,
}

fn vertex(row: usize, col: usize) -> u32 {
    (row / STEP) as u32 * ACROSS + (col / STEP) as u32
}

fn plane(col: f64, row: f64) -> f64 {
    100.0 + 3.0 * col - 0.5 * row
}

fn point(col: f64, row: f64) -> [f64; 3] {
    let [x, y] = GRID.place([col, row]);
    [x, y, plane(col, row)]
}

impl Case {
    fn sound() -> Self {
        let nodes = |step| {
            (0..SHAPE.rows).step_by(step).flat_map(move |row| (0..SHAPE.cols).step_by(step).map(move |col| (row, col)))
        };
        let squares = nodes(STEP).filter(|&(row, col)| row + 1 < SHAPE.rows && col + 1 < SHAPE.cols);
        let halves = |nw: u32| [[nw, nw + ACROSS, nw + ACROSS + 1], [nw, nw + ACROSS + 1, nw + 1]];
        Self {
            heights: nodes(1).map(|(row, col)| plane(col as f64, row as f64)).collect(),
            tin: Tin {
                points: nodes(STEP).map(|(row, col)| point(col as f64, row as f64)).collect(),
                triangles: squares.flat_map(|(row, col)| halves(vertex(row, col))).collect(),
                ..Tin::default()
            },
        }
    }

    fn height(&mut self, row: usize, col: usize) -> &mut f64 {
        &mut self.heights[row * SHAPE.cols + col]
    }

    fn add_point(&mut self, col: f64, row: f64) -> u32 {
        self.tin.points.push(point(col, row));
        self.tin.points.len() as u32 - 1
    }

    fn measure(&self, placement: &dyn Placement, claims: Claims) -> Result<Report, Error> {
        verify(&self.tin, &Block { shape: SHAPE, heights: Heights::Double(self.heights.clone()) }, placement, claims)
    }

    fn report(&self) -> Report {
        self.measure(&GRID, Claims { tolerance: Some(1.0), min_angle: 10.0, bridged: false }).unwrap()
    }

    fn faults(&self) -> Vec<Fault> {
        faults(&self.report())
    }
}

fn faults(report: &Report) -> Vec<Fault> {
    report.broken.iter().map(|finding| finding.fault).collect()
}

#[test]
fn a_sound_mesh_passes_at_zero_tolerance_with_the_right_figures() {
    let report =
        Case::sound().measure(&GRID, Claims { tolerance: Some(0.0), min_angle: 10.0, bridged: false }).unwrap();
    assert!(report.passed() && report.thin_triangles.is_none(), "{report}");
    let figures = report.figures;
    assert_eq!((figures.nodes_measured, figures.valid_cells, figures.outline_edges), (133 * 9, 132 * 8, 70));
    assert_eq!(figures.area_in_cells, 132.0 * 8.0);
    assert!((figures.min_angle - 0.3f64.atan2(0.7).to_degrees()).abs() < 1e-6);
    assert!((figures.straightest_inner_line - 1.0).abs() < 1e-9);
}

#[test]
fn every_node_is_held_to_the_bound() {
    for (row, col) in [0, 1, 63, 64, 65, 128, 132].into_iter().flat_map(|row| [1, 2, 7].map(|col| (row, col))) {
        let mut case = Case::sound();
        *case.height(row, col) += 1.0;
        assert_eq!(case.faults(), []);
        *case.height(row, col) += 1e-5;
        let report = case.report();
        assert_eq!(faults(&report), [Fault::OverTolerance]);
        assert_eq!(report.broken[0].count, 1);
        assert_eq!(report.broken[0].places[0].at, GRID.place([col as f64, row as f64]));
    }
}

#[test]
fn a_moved_height() {
    let mut case = Case::sound();
    case.tin.points[vertex(64, 4) as usize][2] += 1e-9;
    assert_eq!(case.faults(), [Fault::WrongHeight]);
}

#[test]
fn a_vertex_between_nodes_needs_the_bilinear_height() {
    let mut case = Case::sound();
    let moved = vertex(132, 4) as usize;
    case.tin.points[moved] = point(4.25, 132.0);
    assert!(!case.faults().contains(&Fault::WrongHeight));
    case.tin.points[moved][2] += 0.001;
    assert!(case.faults().contains(&Fault::WrongHeight));
}

#[test]
fn any_dropped_triangle() {
    for dropped in 0..Case::sound().tin.triangles.len() {
        let mut case = Case::sound();
        case.tin.triangles.remove(dropped);
        assert_eq!(case.faults()[..3], [Fault::CellUncovered, Fault::Gap, Fault::WrongArea]);
    }
}

#[test]
fn a_flipped_edge() {
    let mut case = Case::sound();
    // With its north-east corner pulled west, the first square has one Delaunay diagonal only.
    case.tin.points[1] = point(3.0, 0.0);
    case.tin.triangles.splice(..4, [[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]]);
    assert_eq!(case.faults(), []);
    case.tin.triangles.splice(..2, [[0, 3, 4], [0, 4, 1]]);
    assert_eq!(case.faults(), [Fault::NotDelaunay]);
}

#[test]
fn a_clockwise_triangle() {
    let mut case = Case::sound();
    case.tin.triangles[9].reverse();
    assert!(case.faults().contains(&Fault::Clockwise));
}

#[test]
fn a_crack_between_duplicate_vertices() {
    let mut case = Case::sound();
    case.tin.triangles[0][2] = case.add_point(4.0, 4.0);
    assert_eq!(case.faults(), [Fault::Gap, Fault::DuplicateVertex]);
}

#[test]
fn a_t_junction_on_a_grid_line() {
    let mut case = Case::sound();
    let middle = case.add_point(4.0, 2.0);
    case.tin.triangles.splice(1..2, [[0, 4, middle], [0, middle, 1]]);
    let faults = case.faults();
    assert!(faults.contains(&Fault::TJunction) && faults.contains(&Fault::Gap), "{faults:?}");
}

#[test]
fn a_triangle_laid_over_others() {
    let mut case = Case::sound();
    let extra = [(1.0, 2.0), (1.0, 3.0), (2.0, 3.0)].map(|(col, row)| case.add_point(col, row));
    case.tin.triangles.push(extra);
    assert_eq!(case.faults(), [Fault::Gap, Fault::WrongArea, Fault::Overlap]);
}

#[test]
fn an_unused_vertex_and_one_outside_the_dem() {
    let mut case = Case::sound();
    case.add_point(-1e200, 3.0);
    assert_eq!(case.faults(), [Fault::VertexWithoutHeight, Fault::UnusedVertex]);
}

#[test]
fn no_data_under_a_triangle_or_a_vertex() {
    let mut case = Case::sound();
    *case.height(64, 2) = f64::NAN;
    assert_eq!(case.faults(), [Fault::NoDataCovered]);
    *case.height(64, 4) = f64::NAN;
    assert_eq!(case.faults(), [Fault::VertexWithoutHeight, Fault::NoDataCovered]);
}

#[test]
fn a_hole_is_right_only_if_it_leaves_no_valid_cell_open() {
    let mut case = Case::sound();
    case.tin.triangles.retain(|triangle| triangle[0] != vertex(60, 4));
    for (row, col) in [(61, 5), (61, 7), (63, 5)] {
        *case.height(row, col) = f64::NAN;
    }
    assert_eq!(case.faults(), [Fault::CellUncovered, Fault::Gap, Fault::WrongArea]);
    *case.height(63, 7) = f64::NAN;
    assert_eq!(case.faults(), []);
}

#[test]
fn thin_triangles_are_counted_and_break_nothing() {
    let report =
        Case::sound().measure(&GRID, Claims { tolerance: Some(1.0), min_angle: 25.0, bridged: false }).unwrap();
    assert!(report.passed());
    assert_eq!(report.thin_triangles.unwrap().count, report.figures.triangles);
}

#[test]
fn a_stride_mesh_answers_only_for_heights_and_topology() {
    let mut case = Case::sound();
    *case.height(1, 1) += 50.0;
    *case.height(2, 2) = f64::NAN;
    let report = case.measure(&GRID, Claims::default()).unwrap();
    assert!(report.passed() && (report.figures.max_error - 50.0).abs() < 1e-6, "{report}");
    *case.height(4, 4) += 1.0;
    assert_eq!(faults(&case.measure(&GRID, Claims::default()).unwrap()), [Fault::WrongHeight]);
}

#[test]
fn a_mesh_that_cannot_be_measured_is_an_error() {
    let mut case = Case::sound();
    case.tin.triangles[2][1] = u32::MAX;
    assert!(matches!(case.measure(&GRID, Claims::default()), Err(Error::MissingPoint(2))));
    case.tin.points[5][0] = f64::NAN;
    assert!(matches!(case.measure(&GRID, Claims::default()), Err(Error::NotFinite(5))));
}

/// Columns bow to the east by the given number of cells at the middle row.
struct Bowed(f64);

impl Bowed {
    fn offset(&self, row: f64) -> f64 {
        self.0 * row * (132.0 - row) / (66.0 * 66.0)
    }
}

impl Placement for Bowed {
    fn to_written(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        points.iter_mut().for_each(|point| *point = [point[0] + self.offset(point[1]), -point[1]]);
        Ok(())
    }

    fn to_lattice(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        points.iter_mut().for_each(|point| *point = [point[0] - self.offset(-point[1]), -point[1]]);
        Ok(())
    }

    fn is_affine(&self) -> bool {
        false
    }
}

#[test]
fn the_bound_is_judged_in_the_written_coordinates() {
    let mut case = Case::sound();
    case.tin = Tin {
        points: [[0.0, 0.0], [0.0, 132.0], [8.0, 132.0], [8.0, 0.0]].map(|[c, r]| [c, -r, plane(c, r)]).to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Tin::default()
    };
    let claims = Claims { tolerance: Some(0.1), min_angle: 0.0, bridged: false };
    assert_eq!(faults(&case.measure(&Bowed(0.03), claims).unwrap()), []);
    assert_eq!(faults(&case.measure(&Bowed(0.04), claims).unwrap()), [Fault::OverTolerance]);
    let report = case.measure(&Bowed(3.0), claims).unwrap();
    assert_eq!(faults(&report), [Fault::OverTolerance, Fault::BentOutline]);
    assert!((report.figures.max_error - 9.0).abs() < 1e-9, "{report}");
}
