//! A run that is cut short leaves the folder as it was.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::sandbox::{HILLS, Sandbox, TestDem};

const MESH: &str = "mesh --dem dem.tif --stride 1 --ascii --out dem.vtk";

fn with_an_earlier_output(dem: TestDem) -> Sandbox {
    let sandbox = Sandbox::new(dem);
    sandbox.write("dem.vtk", "earlier");
    sandbox
}

#[test]
fn by_a_full_disk() {
    let sandbox = with_an_earlier_output(HILLS);
    let before = sandbox.files();
    let script = format!("ulimit -f 8; exec \"$0\" {MESH}");
    let mut shell = Command::new("sh");
    let outcome =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_rasputin")]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(outcome.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&outcome.stderr).contains("cannot write dem.vtk"));
    assert!(sandbox.files() == before);
}

#[test]
fn by_ctrl_c_while_it_writes() {
    let sandbox = with_an_earlier_output(TestDem { rows: 1200, cols: 1200, ..HILLS });
    let before = sandbox.files();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rasputin"));
    // With many outputs, the first is under way long before the last is complete.
    let more = (0..20).map(|copy| format!("--out={copy}.vtk"));
    let mut run = command.args(MESH.split(' ')).args(more).current_dir(sandbox.path("")).spawn().unwrap();
    let is_writing = || {
        let mut entries = fs::read_dir(sandbox.path("")).unwrap().flatten();
        entries.any(|file| {
            file.file_name().as_encoded_bytes()[0] == b'.' && file.metadata().is_ok_and(|file| file.len() > 0)
        })
    };
    while !is_writing() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait().unwrap().signal(), Some(2));
    assert!(sandbox.files() == before);
}
