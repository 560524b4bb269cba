//! Each fault of drainage, planted in a small mesh.

use rasputin_mesh::{Kind, Line, Tin};
use rasputin_raster::{Block, Heights, Shape};
use rasputin_verify::{Affine, Claims, Drains, Fault, Sources, count_pits, drainage_faults, verify_with_sources};

const SIDE: u32 = 5;

/// A valley that falls to the east along the middle row, whose vertices are 10 to 14.
fn valley(changes: &[(usize, f64)], kind: Kind, paths: &[&[u32]]) -> Tin {
    let point = |node: u32| {
        let (col, row) = (f64::from(node % SIDE), f64::from(node / SIDE));
        [col, -row, 10.0 - col + 5.0 * (row - 2.0).abs()]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|node| node % SIDE < SIDE - 1);
    let pairs = paths.iter().flat_map(|path| path.windows(2));
    let mut tin = Tin {
        points: (0..SIDE * SIDE).map(point).collect(),
        triangles: cells.flat_map(|nw| [[nw, nw + SIDE, nw + SIDE + 1], [nw, nw + SIDE + 1, nw + 1]]).collect(),
        lines: pairs.map(|pair| Line { ends: [pair[0], pair[1]], mask: kind.bit() }).collect(),
        ..Tin::default()
    };
    changes.iter().for_each(|&(vertex, height)| tin.points[vertex][2] = height);
    tin
}

fn faults(tin: &Tin, drains: Drains) -> Vec<(Fault, usize)> {
    drainage_faults(tin, drains).into_iter().map(|finding| (finding.fault, finding.count)).collect()
}

#[test]
fn a_level_group_is_one_pit_or_none() {
    let pond = valley(&[(11, 1.0), (12, 1.0)], Kind::River, &[]);
    assert_eq!((count_pits(&pond), faults(&pond, Drains::ToBoundary)), (1, vec![(Fault::Pit, 1)]));
    assert_eq!(count_pits(&valley(&[(11, 7.0), (12, 7.0)], Kind::River, &[])), 0);
}

#[test]
fn an_outlet_is_the_only_way_out() {
    let leaking = valley(&[(0, 8.0)], Kind::River, &[]);
    assert_eq!(faults(&leaking, Drains::ToBoundary), []);
    assert_eq!(faults(&leaking, Drains::ToOutlet), [(Fault::SecondOutlet, 1)]);
}

#[test]
fn rivers_and_shores_are_checked() {
    let found = |changes, kind, paths| faults(&valley(changes, kind, paths), Drains::ToOutlet);
    assert_eq!(found(&[], Kind::River, &[&[10, 11, 12, 13, 14]]), []);
    assert_eq!(found(&[(7, 13.5), (8, 13.8)], Kind::River, &[&[5, 6, 7, 8, 9]]), [(Fault::RiverDip, 1)]);
    assert_eq!(found(&[], Kind::River, &[&[7, 12, 13]]), [(Fault::TriangleInRiver, 1)]);
    assert_eq!(found(&[], Kind::Lake, &[&[11, 12]]), [(Fault::SlopingShore, 1)]);
}

#[test]
fn only_a_river_may_lie_low_and_only_within_the_bound() {
    let heights = Heights::Double(valley(&[], Kind::River, &[]).points.iter().map(|point| point[2]).collect());
    let dem = Block { shape: Shape { rows: SIDE as usize, cols: SIDE as usize }, heights };
    let is_wrong = |change, drains| {
        let (tin, claims) =
            (valley(&[change], Kind::River, &[&[11, 12]]), Claims { tolerance: Some(0.5), ..Claims::default() });
        let grid = Affine { x_min: 0.0, y_max: 0.0, dx: 1.0, dy: 1.0 };
        let report = verify_with_sources(&tin, &dem, &grid, claims, &Sources { drains, ..Sources::default() }).unwrap();
        report.broken.iter().any(|finding| finding.fault == Fault::WrongHeight)
    };
    let drains = Some(Drains::ToBoundary);
    assert!(!is_wrong((12, 7.6), drains));
    assert!(
        is_wrong((12, 7.6), None)
            && is_wrong((12, 7.4), drains)
            && is_wrong((12, 8.4), drains)
            && is_wrong((13, 6.6), drains)
    );
}
