//! Routes a projected DEM, and prints the seconds for directions, areas and basins, then the largest area in km².

use std::path::PathBuf;
use std::time::Instant;

use rasputin_hydro::{CellSizes, Flow, Surface};
use rasputin_raster::{Declared, RasterFile, Window};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("give a DEM")?);
    let file = RasterFile::open(&path, &Declared::default())?;
    let geometry = file.header.geometry;
    let cells = CellSizes::uniform(geometry.spacing[0], geometry.spacing[1]);
    let surface = Surface::read(&file, Window::whole(geometry.shape), &cells)?;
    let started = Instant::now();
    let flow = Flow::new(surface);
    let (areas, exits) = std::hint::black_box((flow.contributing_areas(), flow.exits()));
    let seconds = started.elapsed().as_secs_f64();
    println!("{seconds} {}", exits.iter().map(|&exit| areas[exit as usize]).fold(0.0, f32::max) / 1e6);
    Ok(())
}
