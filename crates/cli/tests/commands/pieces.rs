//! `rasputin pieces`: seams that leave no trace, steps that can be repeated, and inputs that must not change.

use std::fs::{self, File};

use rasputin_mesh::Kind;
use serde_json::Value;

use crate::layers::{assert_near, rectangle};
use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

/// With `--piece-size 21`, seams lie on columns 20, 40, ... and rows 20, 40, ...
const SQUARE: TestDem = TestDem { rows: 81, cols: 81, ..HILLS };
const WITH_VOIDS: TestDem = TestDem {
    height: |row, col| match (row, col) {
        (15..25, 35..47) | (50..55, 21..30) | (60, 60) | (41, 70) | (59.., ..=21) => NODATA,
        _ => (HILLS.height)(row, col),
    },
    ..SQUARE
};

impl Sandbox {
    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// Plans and runs every piece. Returns their ids.
    fn make_pieces(&self, flags: &str) -> Vec<String> {
        self.run(&format!("pieces plan {flags} --piece-size 21 --out plan.json"), 0);
        let plan = self.json("plan.json");
        let ids: Vec<String> =
            plan["pieces"].as_array().unwrap().iter().map(|piece| piece["id"].as_str().unwrap().into()).collect();
        ids.iter().for_each(|id| drop(self.run(&format!("pieces run plan.json {id}"), 0)));
        ids
    }

    /// Leaves a verified `dem.vtk`, and returns its record and that of a single run.
    fn stitched_and_single(&self, sources: &str, flags: &str) -> [Value; 2] {
        let single = self.mesh(&format!("{sources} {flags}"));
        self.make_pieces(&format!("--dem dem.tif {sources} {flags}"));
        self.run("pieces stitch plan.json --out dem.vtk --record stitched.json", 0);
        self.run(&format!("verify dem.vtk --dem dem.tif --min-angle 10 {sources}"), 0);
        [self.json("stitched.json"), single]
    }
}

fn assert_alike([stitched, single]: &[Value; 2], pointer: &str, share: f64) {
    let expected = single.pointer(pointer).unwrap().as_f64().unwrap();
    assert_near(stitched.pointer(pointer).unwrap(), expected, share * expected);
}

#[test]
fn healed_seams_hold_no_more_vertices_than_other_grid_lines() {
    let sandbox = Sandbox::new(SQUARE);
    for effort in ["balanced", "best"] {
        let records = sandbox.stitched_and_single("--tolerance 0.5", &format!("--effort {effort}"));
        assert_alike(&records, "/triangles", 0.05);
        assert_alike(&records, "/rms_error_m", 0.1);
        let points = sandbox.points();
        let on_seams = points.iter().filter(|[x, _, _]| [200.0, 400.0, 600.0].contains(&(x - 500_000.0))).count();
        assert!(on_seams <= 2 * points.len() * 3 / 81, "{on_seams} of {}", points.len());
    }
}

#[test]
fn flat_ground_merges_across_seams() {
    let sandbox = Sandbox::new(TestDem { height: |_, _| 5.0, ..SQUARE });
    assert_eq!(sandbox.stitched_and_single("--tolerance 1", "")[0]["triangles"], 2);
}

#[test]
fn lines_catchments_and_voids_cross_seams_and_run_along_them() {
    let sandbox = Sandbox::new(WITH_VOIDS);
    // These count from 390 m south of the first node, so seams lie at x = 200, 400, 600 and y = 190, -10, -210.
    sandbox.write_local("domain.gpkg", &["POLYGON((13 381,600 377,600 100,787 -10,700 -395,17 -333,13 381))"]);
    sandbox.write_local(
        "river.gpkg",
        &["LINESTRING(33 333,200 190,200 50,455 -17,655 -300)", "LINESTRING(90 -10.02,333 -9.97)"],
    );
    sandbox.write_local(
        "units.gpkg",
        &[&rectangle([0.0, -10.0, 355.5, 400.0]), &rectangle([355.5, -150.0, 800.0, 400.0])],
    );
    let sources = "--tolerance 1 --domain domain.gpkg --features river=river.gpkg --features catchment=units.gpkg";
    for flags in ["", "--out-crs EPSG:25832", "--effort fast --max-area 900 --tolerance-near river.gpkg 0.2 40"] {
        let records = sandbox.stitched_and_single(sources, flags);
        for figure in ["meshed_area_m2", "domain/share_lost", "catchments/area_in_none_m2", "mended/crossings"] {
            assert_alike(&records, &format!("/vectors/{figure}"), 1e-4);
        }
        let measures = || {
            [sandbox.area(Some(1)), sandbox.area(Some(2)), sandbox.length(Kind::River), sandbox.length(Kind::Domain)]
        };
        let stitched = measures();
        sandbox.mesh(&format!("{sources} {flags}"));
        stitched.iter().zip(measures()).for_each(|(own, single)| assert_near(own, single.as_f64().unwrap(), 1.0));
    }
}

#[test]
fn the_merged_record_agrees_with_a_single_run() {
    let sandbox = Sandbox::new(WITH_VOIDS);
    sandbox.add("cover.tif", &SQUARE, 10.0, |row, col| (row / 30 + col / 50) as f32);
    let flags = "--attribute cover:categorical=cover.tif --attribute amount:extensive=cover.tif";
    let [_, single] = sandbox.stitched_and_single("--tolerance 1", flags);
    sandbox.run("pieces stitch plan.json --out all.pvtu --record all.json", 0);
    let records = [sandbox.json("all.json"), single];
    assert_eq!(records[0]["pieces"], 15, "the piece that is all NoData is left out");
    for figure in ["0/classes/0/share", "0/classes/3/share", "1/total"] {
        assert_alike(&records, &format!("/attributes/{figure}"), 1e-9);
    }
    assert_alike(&records, "/max_error_m", 0.02);
    assert_alike(&records, "/rms_error_m", 0.15);
}

#[test]
fn a_piece_opens_only_its_tiles_and_comes_out_the_same_anywhere() {
    let sandbox = Sandbox::new(SQUARE);
    for (name, first) in [("west", 0), ("east", 45)] {
        let tile =
            TestDem { cols: 45 - first / 5, first_node: [500_000.0 + 10.0 * first as f64, 7_000_000.0], ..SQUARE };
        sandbox.add(&format!("old/tiles/{name}.tif"), &tile, 10.0, |row, col| (HILLS.height)(row, col + first));
    }
    sandbox.make_pieces("--dem dem.tif --tolerance 1");
    let expected = sandbox.read("plan.pieces/r1c0.vtu");
    sandbox.make_pieces("--dem old/tiles --tolerance 1");
    assert!(sandbox.read("plan.pieces/r1c0.vtu") == expected);

    // A copy has other times, and the far tile is only asked for its size.
    let moved = Sandbox::new(HILLS);
    fs::create_dir_all(moved.path("job/old/tiles")).unwrap();
    for name in ["plan.json", "plan.lines", "old/tiles/west.tif"] {
        moved.write(&format!("job/{name}"), sandbox.read(name));
    }
    moved.write("job/old/tiles/east.tif", vec![0; sandbox.read("old/tiles/east.tif").len()]);
    moved.run("pieces run job/plan.json r1c0 --threads 3", 0);
    assert!(moved.read("job/plan.pieces/r1c0.vtu") == expected);
    moved.refuses("pieces stitch job/plan.json --out all.vtk", 1, &["east.tif has changed"]);
}

#[test]
fn changed_inputs_and_damaged_pieces_are_named() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("river.shp", &["LINESTRING(15 15,315 215)"]);
    sandbox.make_pieces("--dem dem.tif --tolerance 1 --features river=river.shp");
    let while_flipped = |name: &str, command: &str, words: &[&str]| {
        let (sound, time) = (sandbox.read(name), fs::metadata(sandbox.path(name)).unwrap().modified().unwrap());
        let mut changed = sound.clone();
        changed[sound.len() - 40] ^= 1;
        sandbox.write(name, changed);
        File::open(sandbox.path(name)).unwrap().set_modified(time).unwrap();
        sandbox.refuses(command, 1, words);
        sandbox.write(name, sound);
    };
    while_flipped("dem.tif", "pieces run plan.json r0c0", &["dem.tif has changed"]);
    while_flipped("river.shp", "pieces run plan.json r0c0", &["river.shp has changed"]);
    while_flipped("plan.lines", "pieces run plan.json r1c2", &["plan.lines", "damaged"]);
    for out in ["all.vtk", "all.pvtu"] {
        while_flipped("plan.pieces/r1c1.vtu", &format!("pieces stitch plan.json --out {out}"), &["r1c1 is damaged"]);
    }
    sandbox.refuses("pieces stitch plan.json --out plan.pieces/r0c0.vtu", 1, &["input"]);
    sandbox.refuses("pieces run plan.json r9c9", 1, &["no piece r9c9"]);
    fs::remove_file(sandbox.path("plan.pieces/r0c2.vtu")).unwrap();
    sandbox.refuses("pieces stitch plan.json --out all.vtk", 1, &["r0c2 is missing"]);

    sandbox.run("pieces plan --dem dem.tif --tolerance 2 --piece-size 21 --out plan.json", 0);
    sandbox.refuses("pieces stitch plan.json --out all.vtk", 1, &["r0c0 is from another plan"]);
    sandbox.write(
        "plan.json",
        String::from_utf8(sandbox.read("plan.json")).unwrap().replace("tolerance=2", "tolerance=3"),
    );
    sandbox.refuses("pieces run plan.json r0c0", 1, &["edited"]);
}

#[test]
fn with_no_id_every_piece_is_run() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.make_pieces("--dem dem.tif --tolerance 1");
    sandbox.run("pieces stitch plan.json --out singly.vtk", 0);
    fs::remove_dir_all(sandbox.path("plan.pieces")).unwrap();
    sandbox.run("pieces run plan.json", 0);
    sandbox.run("pieces stitch plan.json --out together.vtk", 0);
    assert!(sandbox.read("singly.vtk") == sandbox.read("together.vtk"));
}

#[test]
fn what_needs_the_whole_mesh_is_refused_with_the_way_round() {
    let sandbox = Sandbox::new(HILLS);
    for (flags, words) in [
        ("--triangles 500", ["--triangles", "--tolerance"]),
        ("--tolerance 1 --drain", ["--drain", "rasputin catchment"]),
        ("--tolerance 1 --outlet 500100 6999900", ["--outlet", "rasputin catchment"]),
        ("--tolerance 1 --streams 1", ["--streams", "rasputin catchment"]),
        ("--tolerance 1 --voids bridge", ["--voids", "fill"]),
        ("", ["pieces", "--tolerance"]),
    ] {
        sandbox.refuses(&format!("pieces plan --dem dem.tif {flags} --out plan.json"), 1, &words);
    }
    sandbox.write("plan.lines", "someone's notes");
    sandbox.refuses("pieces plan --dem dem.tif --tolerance 1 --out plan.json", 1, &["plan.lines"]);
}
