//! Meshes a band along the seams again, so that the promises hold across them and nothing shows where they were.

use std::collections::{BTreeMap, HashMap};

use rasputin_mesh::{Kind, Tin};
use rasputin_noding::{Border, Cover};
use rasputin_raster::{HeightSource, SharedHeights, Sparse};

use super::Seams;
use super::band::Band;
use super::load::{Loaded, across, ends_of, load};
use crate::borders::onward;
use crate::geometry::{ON_EDGE, Point, double_area};
use crate::mesh::{Arena, Mesh, Role, Side, Triangle};
use crate::terrain::Terrain;
use crate::worker::{self, Job, Work};
use crate::{Errors, Goal, Ground, RefineError, errors, export, schedule, start};

/// Counted in edges from a seam: free vertices up to here are taken out, and any up to there may go or move.
const DISSOLVED: u8 = 1;
const MOBILE: u8 = 3;
/// The band's first depth. It doubles while changes reach its rim.
const FIRST_DEPTH: u8 = 7;

/// The mask of each fixed edge, by its ends in order. The rim and a plain outline have 0.
type Fixed = HashMap<[u32; 2], u32>;

/// `tin` is the pieces joined, on the lattice. `pixel` is the side of the noder's pixels in cells, if there are lines.
pub fn heal(
    source: &SharedHeights,
    ground: &Ground,
    goal: &Goal,
    (tin, on_seams): (&mut Tin, &[u32]),
    pixel: Option<f64>,
) -> Result<(), RefineError> {
    let mut depth = FIRST_DEPTH;
    while !on_seams.is_empty() {
        let band = Band::new(tin, on_seams, depth);
        let sparse = Sparse { source: source.clone(), wanted: band.squares() };
        let terrain = Terrain::survey(&sparse, goal, &|_| ())?;
        let mut arena = Arena::reserve(terrain.valid_nodes(), band.tin.points.len() << 4, goal.max_triangles)?;
        let (has_lines, seams) = (pixel.is_some(), Seams::of(None));
        let job = Job { mesh: arena.mesh(), terrain: &terrain, ground, goal, has_lines, feet: false, seams };

        let neighbours = band.tin.neighbours();
        let fixed = fixed_edges(&band, &neighbours, has_lines);
        let roles = roles(&band, &fixed, pixel.unwrap_or(0.0));
        let mut loaded = load(&job.mesh, (&band.tin, &neighbours), &roles, |ends| fixed.contains_key(&in_order(ends)))?;
        let kept: Vec<_> = (0..roles.len() as u32).filter(|&vertex| roles[vertex as usize] == Role::Pinned).collect();
        let mut ids = band.tin.catchment_ids.clone();
        ids.sort_unstable();
        ids.dedup();
        let borders = has_lines.then(|| borders(&job.mesh, &band, &loaded, &fixed, (&kept, &ids)));
        if !remesh(&job, &band, &mut loaded)? {
            depth = depth.saturating_mul(2);
            continue;
        }
        let (mut healed, units) = export::to_tin(arena, &loaded.layout, borders, !ids.is_empty());
        healed.lines.retain(|line| line.mask != 0);
        healed.catchment_ids = units.iter().map(|unit| ids[unit.expect("a border encloses it") as usize]).collect();
        band.replace(tin, healed, &kept);
        break;
    }
    Ok(())
}

/// The errors of a mesh on the lattice.
pub fn measure(source: &dyn HeightSource, ground: &Ground, goal: &Goal, tin: &Tin) -> Result<Errors, RefineError> {
    let terrain = Terrain::survey(source, goal, &|_| ())?;
    let mut arena = Arena::reserve(tin.points.len(), 0, goal.max_triangles)?;
    let seams = Seams::of(None);
    let job = Job { mesh: arena.mesh(), terrain: &terrain, ground, goal, has_lines: false, feet: false, seams };
    let loaded = load(&job.mesh, (tin, &tin.neighbours()), &vec![Role::Pinned; tin.points.len()], |_| false)?;
    Ok(errors::measure(&job, &loaded.layout)?)
}

fn in_order([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

fn fixed_edges(band: &Band, neighbours: &[Vec<i64>; 3], has_lines: bool) -> Fixed {
    let mut fixed = Fixed::new();
    for (triangle, index) in (0..band.tin.triangles.len()).flat_map(|triangle| [0, 1, 2].map(|index| (triangle, index)))
    {
        let ends = ends_of(&band.tin, triangle, index);
        if is_rim(band, ends) {
            fixed.insert(in_order(ends), 0);
        } else if across(neighbours, triangle, index).is_none() {
            // Snapping can lay the domain's border on a seam in a piece that then has no triangle there to say so.
            fixed.insert(in_order(ends), if has_lines { Kind::Domain.bit() } else { 0 });
        }
    }
    fixed.extend(band.tin.lines.iter().map(|line| (in_order(line.ends), line.mask)));
    fixed
}

fn is_rim(band: &Band, ends: [u32; 2]) -> bool {
    ends.iter().all(|&end| band.rings[end as usize] == band.depth)
}

/// A vertex where a line crosses a seam was rounded to a pixel, so it may bend the line by as much and still go.
fn roles(band: &Band, fixed: &Fixed, pixel: f64) -> Vec<Role> {
    let mut edges = HashMap::<u32, Vec<(u32, u32)>>::new();
    for (&[a, b], &mask) in fixed {
        edges.entry(a).or_default().push((b, mask));
        edges.entry(b).or_default().push((a, mask));
    }
    let point = |vertex: u32| {
        let [x, y, z] = band.tin.points[vertex as usize];
        Point { x, y, z }
    };
    let role = |(vertex, &ring): (u32, &u8)| match edges.get(&vertex).map(Vec::as_slice) {
        _ if ring > MOBILE => Role::Pinned,
        None => Role::Free,
        Some(&[(one, mask), (other, other_mask)]) if mask == other_mask => {
            let ([from, to], at) = (in_order([one, other]).map(point), point(vertex));
            let play = if ring == 0 { pixel.max(ON_EDGE) } else { ON_EDGE };
            let is_between = (at - from).x * (to - at).x + (at - from).y * (to - at).y > 0.0;
            let is_straight = double_area(from, to, at).abs() <= play * (to - from).length();
            let closes_a_sliver = fixed.contains_key(&in_order([one, other]));
            if is_between && is_straight && !closes_a_sliver { Role::OnEdge } else { Role::Pinned }
        }
        Some(_) => Role::Pinned,
    };
    (0..).zip(&band.rings).map(role).collect()
}

/// The chains of fixed edges between the `kept` vertices. A unit is an index into the sorted catchment ids.
fn borders(mesh: &Mesh, band: &Band, loaded: &Loaded, fixed: &Fixed, (kept, ids): (&[u32], &[i64])) -> Vec<Border> {
    let numbers: HashMap<_, _> = kept.iter().map(|&vertex| loaded.vertices[vertex as usize]).zip(0..).collect();
    let mut borders = BTreeMap::new();
    for (number, &triangle) in loaded.triangles.iter().enumerate() {
        for side in mesh.fixed_sides(triangle).filter(|&side| mesh.role(mesh.start_of(side)) == Role::Pinned) {
            let last = std::iter::successors(Some(side), |&side| onward(mesh, side)).last().unwrap_or(side);
            let ends = [side, last.next()].map(|side| numbers[&mesh.start_of(side)]);
            let mask = fixed[&in_order(ends_of(&band.tin, number, side.index()))];
            let border = borders.entry(in_order(ends)).or_insert(Border { ends, mask, sides: [Cover::Outside; 2] });
            let unit = band.tin.catchment_ids.get(number).map(|id| ids.partition_point(|own| own < id) as u32);
            border.sides[usize::from(border.ends != ends)] = Cover::Inside(unit);
        }
    }
    borders.into_values().collect()
}

/// False if a triangle on the rim had to change, since the one beyond it may then be no longer Delaunay.
fn remesh(job: &Job, band: &Band, loaded: &mut Loaded) -> Result<bool, RefineError> {
    let mesh = &job.mesh;
    let corners = |triangle: Triangle| [0, 1, 2].map(|index| mesh.start_of(triangle.side(index)));
    let sides = |triangle: Triangle| [0, 1, 2].map(|index| triangle.side(index));
    let loaded_as: Vec<_> = loaded.triangles.iter().map(|&triangle| corners(triangle)).collect();
    let ring = |triangle: usize| band.tin.triangles[triangle].iter().map(|&vertex| band.rings[vertex as usize]).min();
    let all = || loaded.triangles.iter().copied().enumerate();
    all()
        .flat_map(|(_, triangle)| sides(triangle))
        .for_each(|side: Side| mesh.set_side_from(mesh.start_of(side), side));

    let at_seams: Vec<_> = all().filter(|&(number, _)| ring(number) == Some(0)).map(|(_, triangle)| triangle).collect();
    start::flip_to_metric(job, &at_seams);
    let vertices = || loaded.vertices.iter().copied().zip(&band.rings);
    let doomed = vertices().filter(|&(vertex, &ring)| ring <= DISSOLVED && mesh.role(vertex) == Role::Free);
    worker::dissolve(job, doomed.map(|(vertex, _)| vertex));

    let mut work = Work::default();
    for (number, triangle) in all().filter(|&(_, triangle)| !mesh.is_vacant(triangle)) {
        if ring(number) <= Some(MOBILE) || corners(triangle) != loaded_as[number] {
            work.defer(mesh, triangle);
        }
    }
    let mobile = vertices().filter(|&(vertex, _)| matches!(mesh.role(vertex), Role::Free | Role::OnEdge));
    work.vertices.extend(mobile.map(|(vertex, _)| (vertex, mesh.point(vertex).node())));
    schedule::mend(job, work, &mut loaded.layout)?;

    let is_on_rim = |number: usize| (0..3).any(|index| is_rim(band, ends_of(&band.tin, number, index)));
    let changed = |(number, &triangle): (usize, &Triangle)| is_on_rim(number) && corners(triangle) != loaded_as[number];
    Ok(!loaded.triangles.iter().enumerate().any(changed))
}
