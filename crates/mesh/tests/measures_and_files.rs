//! Angles against known shapes, and VTK files read back.

use rasputin_mesh::{Angles, Encoding, Export, Format, Tin, VtkFile};

/// Separate right triangles, each with one of these angles, at each corner in turn.
fn wedges(angles_deg: impl IntoIterator<Item = f64>) -> Tin {
    let mut tin = Tin::default();
    for (index, angle) in (0u32..).zip(angles_deg) {
        let x = f64::from(index) * 6.0;
        tin.points.extend([[x, 0.0, 0.1], [x + 3.0, 0.0, -1e-7], [x + 3.0, 3.0 * angle.to_radians().tan(), x / 7.0]]);
        tin.triangles.push([0, 1, 2].map(|corner| 3 * index + (corner + index) % 3));
    }
    tin
}

#[test]
fn thin_triangles_are_counted_and_the_worst_located() {
    let mut angles = vec![10.0; 40_000];
    angles[100..150].fill(9.0);
    (angles[35_000], angles[20_000]) = (2.0, 87.0);
    let mut tin = wedges(angles);
    tin.triangles[7].swap(0, 1);
    let found = Angles::measure(&tin, 10.0);
    assert!((found.smallest_deg - 2.0).abs() < 1e-9);
    assert_eq!((found.thin, found.thinnest.len(), found.turned_over), (52, 20, 1));
    assert_eq!([found.thinnest[0].triangle, found.thinnest[1].triangle], [35_000, 20_000]);
    assert_eq!(found.thinnest[0].centroid[0], 210_002.0);
    assert_eq!(Angles::measure(&tin, 0.0).thin, 0);
}

#[test]
fn a_large_vtk_file_gives_back_every_number() {
    let tin = wedges((0..40_000).map(|index| 1.0 + f64::from(index) / 1000.0));
    for encoding in [Encoding::Binary, Encoding::Ascii] {
        let mut bytes = Vec::new();
        Format::Vtk
            .write(&mut bytes, &Export { facts: &[("crs", "EPSG:25833".into())], encoding, ..Export::new(&tin) })
            .unwrap();
        assert!(Format::Vtk.is_ours(&bytes[..]));
        assert_eq!(bytes.split(|&byte| byte == b'\n').nth(1).unwrap(), b"rasputin mesh crs=EPSG:25833");
        assert!(VtkFile::read(&bytes[..]).unwrap().tin == tin);
    }
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let cases =
        [("Oslo", "Oslo"), ("-12.5", "-12.5"), ("=1+1", "'=1+1"), ("@x,\"y\"", "\"'@x,\"\"y\"\"\""), ("-inf", "'-inf")];
    for (name, field) in cases {
        assert_eq!(rasputin_mesh::csv_text(name), field);
    }
}
