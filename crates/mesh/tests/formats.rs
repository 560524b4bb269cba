//! The geometric columns against known shapes, and what each format makes of awkward meshes and names.

use std::borrow::Cow;

use rasputin_mesh::{
    Column, Counts, Encoding, Export, Format, Ground, Kind, Line, Tin, Values, VtkFile, cell_geometry,
};

/// 3 by 3 squares of 10 units, with vertex 4 × row + column counted from the south-west.
fn grid(height: impl Fn(f64, f64) -> f64) -> Tin {
    let places = (0..16).map(|vertex| [vertex % 4, vertex / 4].map(|step| 10.0 * f64::from(step)));
    let squares = (0..11).filter(|corner| corner % 4 < 3);
    Tin {
        points: places.map(|[x, y]| [x, y, height(x, y)]).collect(),
        triangles: squares.flat_map(|at| [[at, at + 1, at + 5], [at, at + 5, at + 4]]).collect(),
        ..Tin::default()
    }
}

fn measures(tin: &Tin, metres_per_unit: f64) -> [f64; 4] {
    let columns = cell_geometry(tin, &Ground { metres_per_unit, in_space: None });
    [0, 1, 2, 3].map(|index| match &columns[index].values {
        Values::Real(numbers) => numbers[0],
        _ => panic!("{} is not real", columns[index].name),
    })
}

fn written(format: Format, export: &Export) -> Vec<u8> {
    let mut bytes = Vec::new();
    format.write(&mut bytes, export).unwrap();
    bytes
}

fn text(format: Format, tin: &Tin, columns: &[Column]) -> String {
    let mut export = Export { encoding: Encoding::Ascii, ..Export::new(tin) };
    export.columns.extend(columns.iter().map(Cow::Borrowed));
    String::from_utf8_lossy(&written(format, &export)).into()
}

fn whole(name: &str, of: impl Fn(i64) -> i64, none: i64) -> Column {
    Column { name: name.into(), values: Values::Whole { numbers: (0..18).map(of).collect(), none } }
}

#[test]
fn aspect_leads_downhill_clockwise_from_north() {
    for (east, north, aspect) in [(0.0, -1.0, 0.0), (-1.0, 0.0, 90.0), (0.0, 1.0, 180.0), (1.0, 0.0, 270.0)] {
        let found = measures(&grid(|x, y| east * x + north * y), 1.0);
        assert_eq!([found[0], found[2], found[3]], [50.0, 45.0, aspect]);
    }
    let [area, height, slope, aspect] = measures(&grid(|_, _| 100.0), 0.5);
    assert!([area, height, slope] == [12.5, 50.0, 0.0] && aspect.is_nan());
}

#[test]
fn a_neighbour_faces_the_corner_of_its_number() {
    let tin = grid(|_, _| 0.0);
    for (corner, across) in tin.neighbours().iter().enumerate() {
        for (triangle, own) in tin.triangles.iter().enumerate() {
            let shares_side = |other: &[u32; 3]| other != own && (1..3).all(|k| other.contains(&own[(corner + k) % 3]));
            assert_eq!(across[triangle], tin.triangles.iter().position(shares_side).map_or(-1, |other| other as i64));
        }
    }
}

#[test]
fn node_strings_are_ordered_and_split_at_junctions() {
    let mut tin = grid(|_, y| y);
    tin.lines = [[5, 1], [9, 13], [10, 5], [5, 9]].map(|ends| Line { ends, mask: Kind::River.bit() }).into();
    tin.lines[0].mask |= Kind::Road.bit();
    let file = text(Format::Sms, &tin, &[]);
    let strings: Vec<_> = file.lines().filter(|line| line.starts_with("NS")).collect();
    let rivers = ["NS 6 -2 river_1", "NS 14 10 -6 river_2", "NS 11 -6 river_3", "NS 6 -2 road_1"];
    assert_eq!(strings[..2], ["NS 1 2 3 4 8 12 16 15 14 13", "NS 9 5 -1 outline_1"]);
    assert_eq!(strings[2..], rivers);
    assert!(file.starts_with("MESH2D\nNUM_MATERIALS_PER_ELEM 1\nE3T 1 1 2 6 1\n"));
}

#[test]
fn materials_are_positive_and_keep_their_codes_where_they_can() {
    for (codes, materials) in [([41, 11, 255], ["41", "11", "42"]), ([7, 0, 255], ["2", "1", "3"])] {
        let file = text(Format::Sms, &grid(|_, _| 5.0), &[whole("cover", |cell| codes[cell as usize % 3], 255)]);
        let cards: Vec<Vec<_>> = file.lines().skip(2).take(3).map(|card| card.split(' ').collect()).collect();
        assert_eq!(cards.iter().map(|card| card[5]).collect::<Vec<_>>(), materials);
        assert_eq!(cards[0][6..], ["5.0", &codes[0].to_string()]);
    }
}

#[test]
fn gmsh_has_a_group_for_each_kind_and_catchment() {
    let mut tin = grid(|_, _| 0.0);
    tin.lines = vec![Line { ends: [0, 1], mask: Kind::River.bit() | Kind::Domain.bit() }];
    tin.catchment_ids = (0..18).map(|triangle| [9_120_000_010, -1, 0][triangle % 3]).collect();
    tin.reach_ids = vec![7];
    let file = text(Format::Gmsh, &tin, &[]);
    assert!(!file.contains("ElementData"));
    let names =
        "1 1 \"river\"\n1 11 \"domain\"\n2 101 \"catchment_0\"\n2 102 \"catchment_9120000010\"\n2 103 \"terrain\"";
    for part in [names, "$Elements\n20\n1 2 2 102 102 1 2 6\n2 2 2 103 ", "19 1 2 1 1007 1 2\n20 1 2 11 11 1 2\n"] {
        assert!(file.contains(part), "{part} in {file}");
    }
}

#[test]
fn awkward_names_stay_distinct_text() {
    let columns = ["a <\"b\">\n&", "a <\"b\">\t&", "reach_id"].map(|name| whole(name, |cell| cell, -1));
    for (format, names) in [
        (Format::Vtk, ["\na%20<%22b%22>%0A& 1 18", "\na%20<%22b%22>%09& 1 18", "\nreach_id_2 1 18"]),
        (Format::Vtu, ["\"a &lt;&quot;b&quot;&gt; &amp;\"", "&gt; &amp;_2\"", "\"reach_id_2\""]),
        (Format::Gmsh, ["\n\"a <'b'> &\"\n", "\n\"a <'b'> &_2\"\n", "\"reach_id_2\""]),
        (Format::Ply, ["int a%20<%22b%22>%0A&\n", "int a%20<%22b%22>%09&\n", "int reach_id_2\n"]),
        (Format::Ugrid, ["\x09a___b____\0", "\x0ba___b_____2\0", "reach_id_2"]),
    ] {
        let file = text(format, &grid(|_, _| 0.0), &columns);
        assert!(names.iter().all(|name| file.contains(name)), "{names:?} in {file}");
    }
}

#[test]
fn a_vtk_file_with_attributes_gives_back_its_mesh() {
    let classes = Values::Named { indices: vec![1; 18], names: vec!["bog".into(), "birch wood".into()] };
    let columns = [Column { name: "cover".into(), values: classes }, whole("catchment_id", |cell| cell << 60, 5)];
    let tin = Tin { lines: vec![Line { ends: [0, 1], mask: 1 }], reach_ids: vec![4], ..grid(|x, _| x) };
    for encoding in [Encoding::Binary, Encoding::Ascii] {
        let export = Export { columns: columns.iter().map(Cow::Borrowed).collect(), encoding, ..Export::new(&tin) };
        assert_eq!(VtkFile::read(&written(Format::Vtk, &export)[..]).unwrap().tin, tin);
        assert_eq!(Format::Ugrid.left_out(&export), ["catchment_id, whose numbers pass 2⁵³"]);
    }
}

#[test]
fn each_format_refuses_what_it_cannot_number() {
    let fits = |format: Format, triangles| format.check(Counts { points: triangles / 2, triangles, lines: 0 }).is_ok();
    for &(suffix, format) in Format::SUFFIXES {
        let most = match format {
            Format::Vtk => 536_870_911,
            Format::Ugrid => 357_913_941,
            _ => 1_431_655_765,
        };
        assert!(fits(format, most) && !fits(format, most + 1), "{suffix}");
    }
}
