//! Any bytes as a VTK file, and what is read of them through `verify`.
#![no_main]

use rasputin_mesh::VtkFile;
use rasputin_raster::{Block, Heights, Shape};
use rasputin_verify::{Affine, Claims, Drains, Sources, verify_with_sources};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(VtkFile { tin, facts }) = VtkFile::read(bytes) else { return };
    let heights = (0..81).map(|node| if node == 30 { f32::NAN } else { (node * node % 7) as f32 });
    let dem = Block { shape: Shape { rows: 9, cols: 9 }, heights: Heights::Single(heights.collect()) };
    let number = |key: &str| facts.get(key).and_then(|text| text.parse().ok());
    let variant = bytes.len();
    let claims = Claims { tolerance: number("tolerance_m"), min_angle: 10.0, bridged: variant & 1 == 0 };
    let drains = (variant & 2 == 0).then_some(Drains::ToOutlet);
    let sources = Sources { angle_is_known: true, drains, ..Sources::default() };
    let grid = Affine { x_min: 0.0, y_max: 8.0, dx: 1.0, dy: 1.0 };
    _ = verify_with_sources(&tin, &dem, &grid, claims, &sources).map(|report| report.to_string());
});
