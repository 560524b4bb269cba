//! The noder's promises, checked pair by pair with arithmetic of their own.

use std::collections::{BTreeMap, BTreeSet};

use rasputin_noding::{Arrangement, Cover, Feature, Graph, Pixel, Role, arrange, node};

type Segment = [Pixel; 2];

fn cross(origin: Pixel, a: Pixel, b: Pixel) -> i128 {
    let [a, b] = [a, b].map(|point| [0, 1].map(|axis| i128::from(point[axis] - origin[axis])));
    a[0] * b[1] - a[1] * b[0]
}

fn crossing([a, b]: Segment, [c, d]: Segment) -> Option<Pixel> {
    let apart = |p, q, r, s| cross(p, q, r).signum() * cross(p, q, s).signum() < 0;
    (apart(a, b, c, d) && apart(c, d, a, b)).then(|| {
        let (from_a, from_b) = (cross(c, d, a).abs(), cross(c, d, b).abs());
        let weighted = |axis: usize| i128::from(a[axis]) * from_b + i128::from(b[axis]) * from_a;
        [0, 1].map(|axis| (2 * weighted(axis) + from_a + from_b).div_euclid(2 * (from_a + from_b)) as i64)
    })
}

/// Clips the segment's parameter to the half-open square. A limit is a fraction, and whether it is itself allowed.
fn enters([a, b]: Segment, pixel: Pixel) -> bool {
    if (0..2).any(|axis| pixel[axis] < a[axis].min(b[axis]) || pixel[axis] > a[axis].max(b[axis])) {
        return false;
    }
    let (mut from, mut to) = ([(0, 1, true); 2], [(1, 1, true); 2]);
    for axis in 0..2 {
        let (step, centre) = (2 * i128::from(b[axis] - a[axis]), 2 * i128::from(pixel[axis] - a[axis]));
        if step > 0 {
            (from[axis], to[axis]) = ((centre - 1, step, true), (centre + 1, step, false));
        } else if step < 0 {
            (from[axis], to[axis]) = ((-centre - 1, -step, false), (1 - centre, -step, true));
        }
    }
    from.iter().all(|f| to.iter().all(|t| f.0 * t.1 < t.0 * f.1 || (f.0 * t.1 == t.0 * f.1 && f.2 && t.2)))
}

fn entered(segment: Segment, hot: &[Pixel]) -> Vec<Pixel> {
    let mut pixels: Vec<_> = hot.iter().copied().filter(|&pixel| enters(segment, pixel)).collect();
    pixels.sort_by_key(|pixel| pixel[0].abs_diff(segment[0][0]) + pixel[1].abs_diff(segment[0][1]));
    pixels
}

fn links(path: &[Pixel]) -> impl Iterator<Item = Segment> {
    path.windows(2).map(|pair| [pair[0], pair[1]])
}

/// Rounds a segment until nothing changes. Each round may move it by half a pixel's diagonal.
fn rounded([a, b]: Segment, hot: &[Pixel]) -> Vec<Pixel> {
    let (mut chain, mut rounds) = (vec![a, b], 0);
    loop {
        let mut next: Vec<_> = links(&chain).flat_map(|link| entered(link, hot)).collect();
        next.dedup();
        if next == chain {
            let reach = rounds * i128::from(a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]));
            assert!(chain.iter().all(|&pixel| 2 * cross(a, b, pixel).abs() <= reach), "{chain:?} strays");
            return chain;
        }
        (chain, rounds) = (next, rounds + 1);
    }
}

fn cleaned(feature: &Feature) -> Vec<Vec<Pixel>> {
    let clean = |path: &Vec<Pixel>| {
        let mut path = path.clone();
        if !matches!(feature.role, Role::Line | Role::Data) {
            path.extend(path.first().copied());
        }
        path.dedup();
        if path.len() < 2 { Vec::new() } else { path }
    };
    feature.paths.iter().map(clean).collect()
}

fn chains(graph: &Graph, feature: usize) -> Vec<Vec<Pixel>> {
    graph.paths(feature).map(|path| path.iter().map(|&vertex| graph.vertices[vertex as usize]).collect()).collect()
}

fn assert_planar(vertices: &[Pixel], edges: impl Iterator<Item = [u32; 2]>) {
    let segments: Vec<Segment> = edges.map(|ends| ends.map(|end| vertices[end as usize])).collect();
    assert_eq!(segments.iter().flatten().collect::<BTreeSet<_>>().len(), vertices.len(), "a vertex is spare");
    for (index, &[a, b]) in segments.iter().enumerate() {
        assert_eq!(entered([a, b], vertices), [a, b]);
        for &other in &segments[..index] {
            assert!(other != [a, b] && other != [b, a], "{other:?} is there twice");
            assert_eq!(crossing([a, b], other), None);
        }
    }
}

/// The points of the features, and the pixels where they cross.
fn hot_pixels<'a>(features: impl Iterator<Item = &'a Feature>) -> [BTreeSet<Pixel>; 2] {
    let paths: Vec<_> = features.flat_map(cleaned).collect();
    let segments: Vec<_> = paths.iter().flat_map(|path| links(path)).collect();
    let crossings = segments.iter().flat_map(|&a| segments.iter().filter_map(move |&b| crossing(a, b)));
    [segments.iter().flatten().copied().collect(), crossings.collect()]
}

pub fn check_graph(features: &[Feature]) -> Graph {
    let graph = node(features).unwrap();
    assert_planar(&graph.vertices, graph.edges.iter().map(|edge| edge.ends));
    let [points, crossings] = hot_pixels(features.iter());
    assert_eq!(graph.vertices.iter().copied().collect::<BTreeSet<_>>(), &points | &crossings);

    let mut runs = BTreeMap::new();
    for (index, feature) in features.iter().enumerate() {
        let mut expected = cleaned(feature);
        for path in &mut expected {
            *path = links(path).flat_map(|segment| rounded(segment, &graph.vertices)).collect();
            path.dedup();
            links(path).for_each(|link| *runs.entry((link, index)).or_insert(0) += 1);
        }
        assert_eq!(chains(&graph, index), expected);
    }
    for edge in &graph.edges {
        let [a, b] = edge.ends.map(|end| graph.vertices[end as usize]);
        let mut mask = 0;
        for pass in graph.passes(edge) {
            let counts = [[a, b], [b, a]].map(|link| runs.remove(&(link, pass.feature as usize)).unwrap_or(0));
            assert!([pass.forward, pass.backward] == counts && pass.count() > 0);
            mask |= features[pass.feature as usize].mask;
        }
        assert_eq!(edge.mask, mask);
    }
    assert!(runs.is_empty(), "{runs:?} have no edge");

    let noded: Vec<_> = (features.iter().enumerate())
        .map(|(index, feature)| Feature { paths: chains(&graph, index), ..*feature })
        .collect();
    let again = node(&noded).unwrap();
    assert_eq!((&again.vertices, &again.edges), (&graph.vertices, &graph.edges));
    graph
}

/// Whether a polygon holds the left and the right of an edge, by a ray from the edge's middle towards +x.
fn holds(polygon: &[Vec<Pixel>], [a, b]: Segment) -> [bool; 2] {
    let middle = [a[0] + b[0], a[1] + b[1]];
    let (mut ahead, mut along) = (false, false);
    for link in polygon.iter().flat_map(|path| links(path)) {
        let [c, d] = link.map(|point| point.map(|coordinate| 2 * coordinate));
        along ^= link == [a, b] || link == [b, a];
        ahead ^=
            (c[1] > middle[1]) != (d[1] > middle[1]) && cross(c, d, middle) * i128::from((d[1] - c[1]).signum()) > 0;
    }
    let ray_is_on_left = b[1] < a[1] || (b[1] == a[1] && b[0] > a[0]);
    if ray_is_on_left { [ahead, ahead ^ along] } else { [ahead ^ along, ahead] }
}

pub fn check_arrangement(features: &[Feature]) -> Arrangement {
    let graph = check_graph(features);
    let arrangement = arrange(features).unwrap();
    let Arrangement { vertices, borders, tally } = &arrangement;
    assert_planar(vertices, borders.iter().map(|border| border.ends));

    let segments: Vec<_> = graph.edges.iter().map(|edge| edge.ends.map(|end| graph.vertices[end as usize])).collect();
    let held: Vec<Vec<_>> = (0..features.len())
        .map(|index| chains(&graph, index))
        .map(|polygon| segments.iter().map(|&segment| holds(&polygon, segment)).collect())
        .collect();
    let area = |counts: &dyn Fn(usize, usize) -> bool| -> i128 {
        let weight = |edge| i128::from(counts(edge, 0)) - i128::from(counts(edge, 1));
        segments.iter().enumerate().map(|(edge, &[a, b])| weight(edge) * cross([0, 0], a, b)).sum()
    };
    let has = |role| features.iter().any(|feature| feature.role == role);
    let within = |role, edge: usize, side: usize| {
        !has(role) || features.iter().zip(&held).any(|(feature, held)| feature.role == role && held[edge][side])
    };
    let inside = |edge, side| within(Role::Domain, edge, side) && within(Role::Data, edge, side);
    let mut units: Vec<_> = (features.iter().zip(&held))
        .filter_map(|(feature, held)| if let Role::Unit(number) = feature.role { Some((number, held)) } else { None })
        .collect();
    units.sort_by_cached_key(|(_, held)| area(&|edge, side| held[edge][side]));
    let units_at = |edge: usize, side: usize| units.iter().filter(move |unit| unit.1[edge][side]).map(|unit| unit.0);

    let mut expected = BTreeMap::new();
    for (edge, &[a, b]) in segments.iter().enumerate() {
        let [left, right] = [0, 1]
            .map(|side| if inside(edge, side) { Cover::Inside(units_at(edge, side).next()) } else { Cover::Outside });
        let (mut mask, mut kept) = (0, inside(edge, 0) != inside(edge, 1));
        for pass in graph.passes(&graph.edges[edge]) {
            let Feature { role, mask: bits, .. } = features[pass.feature as usize];
            let is_constraint = !matches!(role, Role::Domain | Role::Data);
            kept |= is_constraint && inside(edge, 0);
            mask |= if is_constraint || within(role, edge, 0) != within(role, edge, 1) { bits } else { 0 };
        }
        if kept {
            expected.extend([([a, b], (mask, [left, right])), ([b, a], (mask, [right, left]))]);
        }
    }
    let [points, crossings] = hot_pixels(features.iter().filter(|feature| feature.role != Role::Data));
    let mut leaving = vec![Vec::new(); vertices.len()];
    for border in borders {
        let ([a, b], [left, right]) = (border.ends.map(|end| vertices[end as usize]), border.sides);
        let mut chain = entered([a, b], &graph.vertices);
        // A straightened border may be joined to the next, and then a point of the input lies on it exactly.
        assert!(chain.iter().all(|pixel| cross(a, b, *pixel) == 0 || !points.contains(pixel)));
        chain.dedup();
        for [from, to] in links(&chain) {
            assert_eq!(expected.remove(&[from, to]), Some((border.mask, border.sides)));
            expected.remove(&[to, from]);
        }
        leaving[border.ends[0] as usize].push((b, border.mask, [left, right]));
        leaving[border.ends[1] as usize].push((a, border.mask, [right, left]));
    }
    assert!(expected.is_empty(), "{expected:?} are missing");
    for (&vertex, leaving) in vertices.iter().zip(&leaving) {
        if let [(a, mask, [left, right]), (b, other_mask, sides)] = leaving[..] {
            assert!(cross(vertex, a, b) != 0 || mask != other_mask || sides != [right, left], "{vertex:?} is needless");
        }
    }

    assert_eq!(tally.crossings, crossings.difference(&points).count());
    if has(Role::Domain) || has(Role::Data) {
        let whole = if has(Role::Domain) { Role::Domain } else { Role::Data };
        let areas = [
            area(&|edge, side| within(whole, edge, side)),
            area(&inside),
            area(&|edge, side| inside(edge, side) && units_at(edge, side).count() == 0),
            area(&|edge, side| inside(edge, side) && units_at(edge, side).count() > 1),
        ];
        assert_eq!(
            [tally.domain_area, tally.meshed_area, tally.area_in_no_unit, tally.area_in_several_units],
            areas.map(|double| double as f64 / 2.0)
        );
    }
    arrangement
}
