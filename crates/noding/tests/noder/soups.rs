//! Input that is hard to node.

use proptest::collection::vec;
use proptest::prelude::*;
use rasputin_noding::{Feature, MAX_COORDINATE, Pixel, Role};

type Paths = Vec<Vec<Pixel>>;

pub fn rectangle([left, bottom]: Pixel, [right, top]: Pixel) -> Vec<Pixel> {
    vec![[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]
}

/// The data's outline as the kernel gives it, an edge to a path.
pub fn data(rings: &[Vec<Pixel>]) -> Feature {
    let paths = rings.iter().flat_map(|ring| ring.windows(2)).map(<[Pixel]>::to_vec).collect();
    Feature { paths, mask: 1 << 31, role: Role::Data }
}

fn point(reach: i64) -> impl Strategy<Value = Pixel> + Clone {
    [-reach..=reach, -reach..=reach]
}

fn plus(a: Pixel, b: Pixel) -> Pixel {
    [a[0] + b[0], a[1] + b[1]]
}

/// No coordinate is beyond `2 * reach`.
fn paths(reach: i64) -> impl Strategy<Value = Paths> {
    let (anywhere, jitter) = (point(reach), point(2));
    let short = (anywhere.clone(), vec(point(reach / 8 + 1), 0..5))
        .prop_map(|(at, offsets)| offsets.into_iter().map(|offset| plus(at, offset)).collect());
    prop_oneof![
        vec(vec(anywhere.clone(), 0..6), 0..3),
        vec(short, 0..20),
        // Through one point, exactly or nearly.
        (anywhere.clone(), vec((point(reach / 2), point(1)), 2..8)).prop_map(|(at, arms)| {
            arms.into_iter().map(|([x, y], miss)| vec![plus(at, [x, y]), plus(at, plus([-x, -y], miss))]).collect()
        }),
        // Nearly parallel, or the same.
        (anywhere.clone(), anywhere.clone(), vec([jitter.clone(), jitter], 2..6))
            .prop_map(|(a, b, moves)| moves.into_iter().map(|[p, q]| vec![plus(a, p), plus(b, q)]).collect()),
        vec((anywhere.clone(), anywhere.clone()).prop_map(|(a, b)| rectangle(a, b)), 1..4),
        // Nested.
        (anywhere, vec(1..=reach, 1..5)).prop_map(|(at, sizes)| {
            let diamond = |size: i64| [[size, 0], [0, size], [-size, 0], [0, -size]].map(|tip| plus(at, tip)).to_vec();
            sizes.into_iter().map(diamond).collect()
        }),
    ]
}

fn reaches() -> impl Strategy<Value = i64> {
    prop::sample::select(vec![2, 4, 10, 40, 1000, MAX_COORDINATE / 2])
}

pub fn features() -> impl Strategy<Value = Vec<Feature>> {
    reaches().prop_flat_map(|reach| {
        let role = prop_oneof![Just(Role::Line), Just(Role::Shore), Just(Role::Domain), (0..9u32).prop_map(Role::Unit)];
        let feature =
            (paths(reach), 0..4u32, role).prop_map(|(paths, bit, role)| Feature { paths, mask: 1u32 << bit, role });
        let rings = vec((point(2 * reach), point(2 * reach)).prop_map(|(a, b)| rectangle(a, b)), 1..4);
        (vec(feature, 0..7), prop::option::of(rings))
            .prop_map(|(features, rings)| features.into_iter().chain(rings.map(|rings| data(&rings))).collect())
    })
}

/// Bundles of long segments, too many to be tried in pairs and too long to be parted by halving the plane.
pub fn bundles() -> impl Strategy<Value = Vec<Feature>> {
    let bundle = (point(400), point(400), point(6), point(6), vec((point(1), 1..4usize), 20..50)).prop_map(
        |(a, b, step_a, step_b, strands)| {
            let strand = |((jitter, copies), index): ((Pixel, usize), i64)| {
                vec![vec![plus(a, step_a.map(|x| x * index)), plus(plus(b, jitter), step_b.map(|x| x * index))]; copies]
            };
            Feature { paths: strands.into_iter().zip(0..).flat_map(strand).collect(), mask: 1, role: Role::Line }
        },
    );
    vec(bundle, 1..3)
}

/// One of the eight symmetries of the square.
pub fn turned(features: &[Feature], symmetry: u8) -> Vec<Feature> {
    let mut features = features.to_vec();
    for pixel in features.iter_mut().flat_map(|feature| &mut feature.paths).flatten() {
        *pixel = [0, 1].map(|axis| if symmetry >> axis & 1 == 1 { -pixel[axis] } else { pixel[axis] });
        pixel.rotate_left(usize::from(symmetry >> 2));
    }
    features
}
