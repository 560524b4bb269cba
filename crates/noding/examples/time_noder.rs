//! Times the noder. `benches/noder.py` runs this beside GEOS.
//!
//! With a file of little-endian 64-bit integers (x and y of each point, path after path) and the number of points to a path,
//! it prints the seconds that `node` takes and the count of edges. With no arguments it times `arrange` on skewed input.

use std::error::Error;
use std::f64::consts::TAU;
use std::time::Instant;

use rasputin_noding::{Feature, NodingError, Pixel, Role, arrange, node};

const SIDE: i64 = 100_000_000;

/// The median of three runs in seconds, and the count that they give.
fn timed(run: impl Fn() -> Result<usize, NodingError>) -> Result<(f64, usize), NodingError> {
    let (mut seconds, mut count) = ([0.0; 3], 0);
    for seconds in &mut seconds {
        let start = Instant::now();
        count = run()?;
        *seconds = start.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    Ok((seconds[1], count))
}

fn feature(role: Role, path: Vec<Pixel>) -> Feature {
    Feature { paths: vec![path], mask: 1, role }
}

fn polar(radius: f64, turns: f64) -> Pixel {
    let (sin, cos) = (turns * TAU).sin_cos();
    [cos, sin].map(|part| SIDE / 2 + (radius * part) as i64)
}

fn domain(points: u32) -> Feature {
    let turns = (0..points).map(|index| f64::from(index) / f64::from(points));
    feature(
        Role::Domain,
        turns.map(|turns| polar(SIDE as f64 * (0.45 + 0.03 * (300.0 * TAU * turns).sin()), turns)).collect(),
    )
}

fn rivers(segments: usize) -> Vec<Feature> {
    let mut random = fastrand::Rng::with_seed(1);
    let step = SIDE / 2 / segments.isqrt() as i64;
    let mut river = || {
        let mut at = [(); 2].map(|()| random.i64(0..SIDE));
        let drift = [(); 2].map(|()| random.i64(-step..step));
        let mut advance = || {
            at = [0, 1].map(|axis| at[axis] + drift[axis] + random.i64(-step..step) / 2);
            at
        };
        feature(Role::Line, (0..=20).map(|_| advance()).collect())
    };
    (0..segments / 20).map(|_| river()).collect()
}

fn squares(across: i64, size: i64) -> impl Iterator<Item = Vec<Pixel>> {
    (0..across * across).map(move |index| {
        let (x, y) = (index % across * 1000 + index / across % 7 * (1000 - size) / 7, index / across * 1000);
        vec![[x, y], [x + size, y], [x + size, y + size], [x, y + size], [x, y]]
    })
}

fn skewed() -> Result<(), NodingError> {
    let time = |name: &str, features: Vec<Feature>| {
        let (seconds, borders) = timed(|| Ok(arrange(&features)?.borders.len()))?;
        println!("{name:50} {seconds:7.3} s {borders:9} borders");
        Ok(())
    };
    let lines = |count: i64, ends: &dyn Fn(i64) -> [Pixel; 2]| -> Vec<_> {
        (0..count).map(|index| feature(Role::Line, ends(index).to_vec())).collect()
    };
    let through_centre = |index: i64| {
        let end = polar(SIDE as f64 / 2.0, index as f64 / 2000.0);
        [end, end.map(|coordinate| SIDE - coordinate)]
    };
    let long_and_far = lines(20, &|index| [[index * SIDE / 20, 0], [(index + 1) << 35, 1 << 40]]);
    let speckles = squares(1000, 300).flat_map(|ring| (0..4).map(move |side| ring[side..side + 2].to_vec())).collect();

    time("100,000 river segments in a domain", [rivers(100_000), vec![domain(5000)]].concat())?;
    time("a million river segments", rivers(1_000_000))?;
    time("those, and 20 that run far away", [rivers(1_000_000), long_and_far].concat())?;
    time("1,000 lines through one point", lines(1000, &through_centre))?;
    time("500 copies of 2,000 segments", vec![rivers(2000); 500].concat())?;
    time("100,000 long parallel lines", lines(100_000, &|index| [[index * 50, 0], [index * 50 + SIDE, SIDE]]))?;
    time("a domain of a million points", vec![domain(1_000_000)])?;
    time("100,000 units", squares(317, 1000).zip(0..).map(|(ring, id)| feature(Role::Unit(id), ring)).collect())?;
    time("a million specks of data", vec![Feature { paths: speckles, mask: 1, role: Role::Data }])
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, points_per_path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Ok(skewed()?);
    };
    let numbers: Vec<_> = std::fs::read(file)?.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes)).collect();
    let paths = numbers.as_chunks().0.chunks(points_per_path.parse()?);
    let features: Vec<_> = paths.map(|path| feature(Role::Line, path.to_vec())).collect();
    let (seconds, edges) = timed(|| Ok(node(&features)?.edges.len()))?;
    println!("{seconds} {edges}");
    Ok(())
}
