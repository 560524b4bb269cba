//! The kernel alone, on a real DEM that is mirrored to a million nodes.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rasputin_raster::{Block, HeightSource, Heights, RasterFile, Shape, Window};
use rasputin_refinement::{Effort, Goal, Ground, refine};

const SIDE: usize = 1024;

fn mountains() -> Block {
    let file = RasterFile::open(&rasputin_fixtures::path(rasputin_fixtures::SAN_GABRIEL), &Default::default()).unwrap();
    let Shape { rows, cols } = file.shape();
    let crop = file.read(Window { row: 0, col: 0, rows, cols }).unwrap();
    let mirror = |index: usize, count: usize| (index % (2 * count - 2)).min(2 * count - 2 - index % (2 * count - 2));
    let height = |node: usize| crop.get(mirror(node / SIDE, rows) * cols + mirror(node % SIDE, cols)) as f32;
    Block { shape: Shape { rows: SIDE, cols: SIDE }, heights: Heights::Single((0..SIDE * SIDE).map(height).collect()) }
}

fn kernel(criterion: &mut Criterion) {
    let (block, ground) = (mountains(), Ground::flat([25.0, 0.0], [0.0, -31.0]));
    let mut group = criterion.benchmark_group("refine");
    group.sample_size(10).throughput(Throughput::Elements((SIDE * SIDE) as u64));
    let mut time = |name: String, goal: Goal| {
        group.bench_function(name, |bencher| bencher.iter(|| refine(&block, &ground, None, &goal, &|_| ()).unwrap()));
    };
    for tolerance in [100.0, 20.0, 2.0] {
        for effort in [Effort::Fast, Effort::Balanced] {
            time(format!("{effort:?} at {tolerance} m"), Goal { effort, ..Goal::within(tolerance) });
        }
    }
    for name in ["scalar", "avx2", "avx512", "neon"] {
        if let Ok(instructions) = name.parse() {
            time(format!("{name} at 20 m"), Goal { instructions, ..Goal::within(20.0) });
        }
    }
}

criterion_group!(benches, kernel);
criterion_main!(benches);
