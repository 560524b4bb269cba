//! What is written and printed, and what is never replaced.

use std::fs;
use std::os::unix::fs::symlink;

use sha2::{Digest, Sha256};

use crate::sandbox::{HILLS, Sandbox};

#[test]
fn the_record_repeats_and_holds_each_digest() {
    let sandbox = Sandbox::new(HILLS);
    let record = sandbox.mesh("--out a.vtk --out b.VTK --threads 1");
    let first = sandbox.files();
    for (index, name) in ["a.vtk", "b.VTK"].into_iter().enumerate() {
        assert_eq!(record["outputs"][index]["file"], name);
        assert_eq!(record["outputs"][index]["sha256"], format!("{:x}", Sha256::digest(sandbox.read(name))));
    }
    sandbox.mesh("--out a.vtk --out b.VTK --threads 3");
    assert!(first.len() == 4 && sandbox.files() == first);
}

#[test]
fn stdout_carries_the_result_and_quiet_silences_the_rest() {
    let sandbox = Sandbox::new(HILLS);
    assert_eq!(sandbox.run("mesh --dem dem.tif --quiet", 0), ("dem.vtk\n".into(), String::new()));
    let (stats, _) = sandbox.run("mesh --dem dem.tif --stats", 0);
    assert!(stats.contains("3,822") && stats.contains("write"), "{stats}");
}

#[test]
fn the_implied_name_replaces_only_our_own_file() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("dem.vtk", "# vtk DataFile Version 4.2\na week of editing\n");
    sandbox.refuses("mesh --dem dem.tif", 1, &["dem.vtk", "--overwrite"]);
    sandbox.mesh("--overwrite");
    sandbox.mesh("--stride 2");
    assert!(sandbox.title().ends_with("stride=2"));
}

#[test]
fn an_input_or_its_sidecar_is_never_replaced() {
    let sandbox = Sandbox::new(HILLS);
    symlink("dem.tif", sandbox.path("link.vtk")).unwrap();
    fs::hard_link(sandbox.path("dem.tif"), sandbox.path("twin.json")).unwrap();
    sandbox.write("grid.vtk.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n");
    sandbox.write("grid.vtk.prj", r#"LOCAL_CS["site",UNIT["metre",1]]"#);
    for flags in ["dem.tif --out link.vtk", "dem.tif --record twin.json", "grid.vtk.asc --out grid.vtk"] {
        sandbox.refuses(&format!("mesh --overwrite --dem {flags}"), 1, &["one of the input files"]);
    }
}

#[test]
fn an_output_is_written_through_a_link() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("dem.vtk", "old");
    symlink("dem.vtk", sandbox.path("link.vtk")).unwrap();
    sandbox.mesh("--out link.vtk");
    assert!(sandbox.path("link.vtk").is_symlink() && sandbox.title().starts_with("rasputin"));
}

#[test]
fn an_unwritable_output_is_found_before_the_work() {
    let sandbox = Sandbox::new(HILLS);
    // Meshing would fail too, and with other words.
    sandbox.write("dem.tif", &sandbox.read("dem.tif")[..5000]);
    fs::create_dir(sandbox.path("folder.vtk")).unwrap();
    sandbox.write("locked.vtk", "keep");
    fs::set_permissions(sandbox.path("locked.vtk"), std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    let cases = [
        ("--out missing/a.vtk", "missing/a.vtk: its folder does not exist"),
        ("--record missing/a.json", "missing/a.json: its folder does not exist"),
        ("--out folder.vtk", "not a regular file"),
        ("--out locked.vtk", "read-only"),
        ("--out ./fine.vtk", "named twice"),
    ];
    for (flags, cause) in cases {
        sandbox.refuses(&format!("mesh --dem dem.tif --out fine.vtk {flags}"), 1, &["cannot write", cause]);
    }
}

#[test]
fn a_preview_is_the_same_at_any_thread_count_and_true_to_the_ground_in_degrees() {
    let sandbox = Sandbox::new(HILLS);
    let picture = |flags: &str| {
        let record = sandbox.mesh(&format!("--tolerance 1 --preview map.png {flags}"));
        assert!(record["outputs"].as_array().unwrap().iter().any(|output| output["file"] == "map.png"));
        sandbox.read("map.png")
    };
    assert!(picture("--threads 1") == picture("--threads 3"));
    let size = |png: Vec<u8>| png[16..24].to_vec();
    let in_metres = size(picture(""));
    assert_eq!(size(picture("--out-crs EPSG:4258")), in_metres);
    sandbox.refuses("mesh --dem dem.tif --preview dem.tif", 2, &["--preview", ".png"]);
}
