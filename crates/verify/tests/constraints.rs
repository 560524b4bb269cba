//! A sound mesh with lines passes, and each fault planted in its lines is found by name.

use rasputin_mesh::{Kind, Line, Tin};
use rasputin_raster::{Block, Heights, Shape};
use rasputin_verify::{Affine, Claims, Error, Fault, Feature, Paths, Report, Sources, verify, verify_with_sources};

const GRID: Affine = Affine { x_min: 500_000.3, y_max: 7_900_000.7, dx: 0.7, dy: 0.7 };
const SHAPE: Shape = Shape { rows: 70, cols: 12 };
const CLAIMS: Claims = Claims { tolerance: Some(1.0), min_angle: 0.0, bridged: false };
/// The domain, counter-clockwise on the map from its north-west corner. It lies across two bands.
const CORNERS: [[f64; 2]; 4] = [[1.5, 58.5], [1.5, 67.5], [9.5, 67.5], [9.5, 58.5]];
const MIDDLE: u32 = 4;

/// A steep plane, and four triangles around a vertex at which a river ends.
struct Case {
    heights: Vec<f64>,
    tin: Tin,
}

fn plane([col, row]: [f64; 2]) -> f64 {
    100.0 + 300.0 * col - 0.5 * row
}

fn point(position: [f64; 2]) -> [f64; 3] {
    let [x, y] = GRID.place(position);
    [x, y, plane(position)]
}

fn line(ends: [u32; 2], kind: Kind) -> Line {
    Line { ends, mask: kind.bit() }
}

fn path(positions: &[[f64; 2]]) -> Paths {
    vec![positions.iter().map(|&position| GRID.place(position)).collect()]
}

fn rectangle([west, east]: [f64; 2], [north, south]: [f64; 2]) -> Paths {
    path(&[[west, north], [east, north], [east, south], [west, south], [west, north]])
}

/// A polygon as tall as the mesh.
fn columns(west: f64, east: f64) -> Paths {
    rectangle([west, east], [58.5, 67.5])
}

impl Case {
    fn around(middle: [f64; 2]) -> Self {
        let nodes = (0..SHAPE.rows).flat_map(|row| (0..SHAPE.cols).map(move |col| [col as f64, row as f64]));
        let border = [[0, 1], [1, 2], [2, 3], [3, 0]];
        let river = line([0, MIDDLE], Kind::River);
        let tin = Tin {
            points: CORNERS.into_iter().chain([middle]).map(point).collect(),
            triangles: border.map(|[a, b]| [a, b, MIDDLE]).into(),
            lines: border.map(|ends| line(ends, Kind::Domain)).into_iter().chain([river]).collect(),
            ..Tin::default()
        };
        Self { heights: nodes.map(plane).collect(), tin }
    }

    fn sound() -> Self {
        Self::around([5.25, 63.125])
    }

    fn height(&mut self, row: usize, col: usize) -> &mut f64 {
        &mut self.heights[row * SHAPE.cols + col]
    }

    fn dem(&self) -> Block {
        Block { shape: SHAPE, heights: Heights::Double(self.heights.clone()) }
    }

    fn report(&self) -> Report {
        verify(&self.tin, &self.dem(), &GRID, CLAIMS).unwrap()
    }

    fn faults(&self) -> Vec<Fault> {
        faults(self.report())
    }

    fn against(&self, domain: Option<&[Paths]>, features: &[Feature]) -> Vec<Fault> {
        let sources =
            Sources { domain: domain.map(Vec::from), features: features.into(), reach: 0.004, ..Sources::default() };
        faults(verify_with_sources(&self.tin, &self.dem(), &GRID, CLAIMS, &sources).unwrap())
    }

    /// Makes column 1 NoData, and moves the west side to `col` as the data's edge.
    fn with_data_from(mut self, col: f64) -> Self {
        (0..SHAPE.rows).for_each(|row| *self.height(row, 1) = f64::NAN);
        for corner in [0, 1] {
            self.tin.points[corner] = point([col, CORNERS[corner][1]]);
        }
        self.tin.lines[0].mask = Kind::DataEdge.bit();
        self
    }
}

fn faults(report: Report) -> Vec<Fault> {
    report.broken.iter().map(|finding| finding.fault).collect()
}

#[test]
fn vertices_a_hair_from_a_node_or_a_line_pass_at_zero_tolerance() {
    for middle in [[5.25, 63.125], [5.0, 63.0], [5.0 + 2e-7, 63.0], [5.0, 64.0 - 2e-7], [1.5 + 1e-7, 63.0]] {
        let case = Case::around(middle);
        let report = verify(&case.tin, &case.dem(), &GRID, Claims { tolerance: Some(0.0), ..CLAIMS }).unwrap();
        assert!(report.passed() && report.figures.max_error_along_lines.unwrap() < 1e-6, "{middle:?} {report}");
        assert_eq!(report.figures.nodes_measured, 8 * 9);
    }
}

#[test]
fn a_vertex_near_a_node_may_not_borrow_its_height() {
    let mut case = Case::around([5.0 + 9e-7, 63.0]);
    case.tin.points[MIDDLE as usize][2] = plane([5.0, 63.0]);
    assert_eq!(case.faults(), [Fault::WrongHeight]);
}

#[test]
fn the_edge_of_the_data_may_be_missed_by_a_hair_only() {
    for col in [2.0 + 2e-9, 2.0, 2.0 - 4e-9] {
        let report = Case::sound().with_data_from(col).report();
        assert!(report.passed() && report.figures.nodes_measured == 8 * 9, "{report}");
    }
    assert_eq!(Case::sound().with_data_from(2.001).faults(), [Fault::Gap]);
    assert_eq!(Case::sound().with_data_from(1.999).faults(), [Fault::VertexWithoutHeight]);
}

#[test]
fn a_dropped_line_or_triangle() {
    let mut case = Case::sound();
    case.tin.lines.remove(2);
    assert_eq!(case.faults(), [Fault::Gap, Fault::UnmarkedOutline]);
    let mut case = Case::sound();
    case.tin.triangles.remove(2);
    assert_eq!(case.faults(), [Fault::Gap, Fault::LineIsNoEdge, Fault::UnmarkedOutline]);
}

#[test]
fn no_data_inside_the_domain() {
    let mut case = Case::sound();
    *case.height(66, 5) = f64::NAN;
    assert_eq!(case.faults(), [Fault::NoDataCovered]);
}

#[test]
fn a_line_that_is_no_edge_or_repeated_or_of_no_kind() {
    for (extra, fault) in [
        (line([0, 2], Kind::Road), Fault::LineIsNoEdge),
        (line([MIDDLE, 0], Kind::Road), Fault::RepeatedLine),
        (Line { ends: [1, MIDDLE], mask: 0 }, Fault::LineWithoutKind),
    ] {
        let mut case = Case::sound();
        case.tin.lines.push(extra);
        assert_eq!(case.faults(), [fault]);
    }
}

#[test]
fn only_a_line_is_exempt_from_delaunay() {
    let mut case = Case::sound();
    case.tin.points.pop();
    case.tin.points[3] = point([8.5, 58.5]);
    case.tin.triangles = vec![[0, 1, 2], [0, 2, 3]];
    case.tin.lines[4].ends = [2, 0];
    assert_eq!(case.faults(), []);
    case.tin.lines.pop();
    assert_eq!(case.faults(), [Fault::NotDelaunay]);
}

#[test]
fn a_line_that_sags_beside_a_node_outside_the_mesh() {
    for row in [60, 63, 64, 66] {
        let mut case = Case::sound();
        *case.height(row, 1) += 2.0;
        assert_eq!(case.faults(), []);
        *case.height(row, 1) += 0.002;
        let report = case.report();
        assert!((report.figures.max_error_along_lines.unwrap() - 1.001).abs() < 1e-4, "{report}");
        assert_eq!(faults(report), [Fault::LineOverTolerance]);
    }
}

#[test]
fn a_line_that_sags_only_midway_between_grid_lines() {
    let mut case = Case::sound();
    case.tin.points = [[2.0, 2.0], [3.0, 3.0], [4.0, 1.0]].map(point).into();
    case.tin.triangles = vec![[0, 1, 2]];
    case.tin.lines = [[0, 1], [1, 2], [2, 0]].map(|ends| line(ends, Kind::Domain)).into();
    *case.height(3, 2) -= 4.1;
    let report = case.report();
    assert_eq!(report.broken[0].count, 1);
    assert_eq!(faults(report), [Fault::LineOverTolerance]);
}

#[test]
fn an_id_changes_only_across_a_divide() {
    let mut case = Case::sound();
    case.tin.catchment_ids = vec![7, 7, 1 << 40, 1 << 40];
    case.tin.lines.push(line([MIDDLE, 2], Kind::Catchment));
    assert_eq!(case.faults(), [Fault::IdChangesOffDivide]);
    case.tin.lines[4].mask |= Kind::Catchment.bit();
    assert_eq!(case.faults(), []);
    case.tin.catchment_ids[1] = 8;
    assert_eq!(case.faults(), [Fault::IdChangesOffDivide]);
}

#[test]
fn lines_and_ids_that_do_not_fit_the_mesh_are_errors() {
    let mut case = Case::sound();
    case.tin.catchment_ids = vec![1];
    assert!(matches!(verify(&case.tin, &case.dem(), &GRID, CLAIMS), Err(Error::IdCount(1))));
    case.tin.lines[3].ends[1] = 5;
    assert!(matches!(verify(&case.tin, &case.dem(), &GRID, CLAIMS), Err(Error::MissingLineEnd(3))));
}

#[test]
fn a_domain_is_the_union_of_its_polygons_within_reach() {
    for domain in [
        vec![columns(1.503, 9.503)],
        vec![columns(1.5, 6.0), columns(4.0, 9.5), columns(4.0, 9.5)],
        vec![columns(1.5, 6.0), columns(6.001, 9.5), rectangle([-1e9, -5.0], [0.0, 1e9])],
    ] {
        assert_eq!(Case::sound().against(Some(&domain), &[]), []);
    }
}

#[test]
fn a_mesh_past_its_domain_or_over_its_hole() {
    let holed = [columns(1.5, 9.5), rectangle([3.1, 3.2], [62.1, 62.2])].concat();
    for domain in [vec![columns(1.5, 9.49)], vec![holed], vec![columns(1.5, 6.0), columns(6.05, 9.5)]] {
        assert_eq!(Case::sound().against(Some(&domain), &[]), [Fault::OutsideDomain]);
    }
    let inverted = [rectangle([-9.0, 99.0], [-9.0, 99.0]), columns(1.5, 9.5)].concat();
    assert_eq!(Case::sound().against(Some(&[inverted]), &[]), [Fault::DomainUncovered, Fault::OutsideDomain]);
}

#[test]
fn a_mesh_short_of_its_domain_unless_the_data_ends() {
    for domain in [vec![columns(1.49, 9.5)], vec![columns(1.5, 9.5), rectangle([1.1, 1.2], [5.1, 5.2])]] {
        assert_eq!(Case::sound().against(Some(&domain), &[]), [Fault::DomainUncovered]);
    }
    assert_eq!(Case::sound().with_data_from(2.0 + 2e-9).against(Some(&[columns(-50.0, 9.5)]), &[]), []);
}

#[test]
fn an_island_of_data_left_out() {
    let domain = [columns(1.5, 9.5), rectangle([-9.0, 99.0], [-9.0, 30.0])];
    let mut case = Case::sound();
    case.heights[..40 * SHAPE.cols].fill(f64::NAN);
    assert_eq!(case.against(Some(&domain), &[]), []);
    for (row, col) in [(9, 4), (9, 5), (10, 4), (10, 5)] {
        *case.height(row, col) = 1.0;
    }
    assert_eq!(case.against(Some(&domain), &[]), [Fault::DomainUncovered]);
}

#[test]
fn a_river_that_is_missing_cut_short_moved_or_of_another_kind() {
    let mut case = Case::around([5.5, 62.5]);
    let river_to =
        |end| [Feature { kind: Kind::River, paths: path(&[[-57.0, 0.0], [3.0, 60.0], end]), catchment_id: None }];
    assert_eq!(case.against(None, &river_to([5.5, 62.503])), []);
    assert_eq!(case.against(None, &river_to([5.51, 62.51])), [Fault::FeatureMissing]);
    assert_eq!(case.against(None, &river_to([5.0, 62.02])), [Fault::FeatureMissing]);
    case.tin.lines[4].mask = Kind::Road.bit();
    assert_eq!(case.against(None, &river_to([5.5, 62.5])), [Fault::FeatureMissing]);
    case.tin.lines.pop();
    assert_eq!(case.against(None, &river_to([5.5, 62.5])), [Fault::FeatureMissing]);
}

#[test]
fn ids_that_are_not_those_of_the_source() {
    let unit = [Feature { kind: Kind::Catchment, paths: columns(0.0, 11.0), catchment_id: Some(7) }];
    let mut case = Case::sound();
    for (ids, faults) in [(vec![7; 4], &[][..]), (vec![8; 4], &[Fault::WrongId]), (vec![], &[Fault::WrongId])] {
        case.tin.catchment_ids = ids;
        assert_eq!(case.against(None, &unit), faults);
    }
}
