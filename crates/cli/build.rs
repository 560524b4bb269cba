//! Tells the binary where GDAL is, if that is outside the system's folders, as in a conda environment.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // gdal-sys does the linking, and reports a missing GDAL.
    let gdal = pkg_config::Config::new().cargo_metadata(false).print_system_libs(false).probe("gdal");
    for folder in gdal.iter().flat_map(|gdal| &gdal.link_paths) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    }
}
