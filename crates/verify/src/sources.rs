//! The domain and features that a mesh was made from, and the checks that its lines and ids follow the features.

use rasputin_mesh::Kind;
use rayon::prelude::*;

use crate::fault::{Fault, Findings};
use crate::footprint::extent;
use crate::segments::{Segment, Segments, remainder};
use crate::subject::{Point, Subject, between, distance};
use crate::{Drains, Sizing};

/// The paths of a line, or the closed rings of a polygon, which holds what an odd number of them go round.
pub type Paths = Vec<Vec<Point>>;

#[derive(Clone, Debug)]
pub struct Feature {
    pub kind: Kind,
    pub paths: Paths,
    /// For a polygon whose triangles must carry it.
    pub catchment_id: Option<i64>,
}

/// In written coordinates, where their segments are straight.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The union of these polygons. `None` is not checked.
    pub domain: Option<Vec<Paths>>,
    pub features: Vec<Feature>,
    /// How far a line of the mesh may lie from its source; above 0.
    pub reach: f64,
    /// Its shapes are on the lattice.
    pub sizing: Option<Sizing>,
    /// Whether the mesh is known to be made with the claimed angle, so that a thin triangle needs an excuse.
    pub angle_is_known: bool,
    /// Present if the mesh was made to drain, in which case the DEM is the conditioned one.
    pub drains: Option<Drains>,
}

pub fn segments_of(paths: &Paths) -> impl Iterator<Item = Segment> {
    paths.iter().flat_map(|path| path.windows(2)).map(|pair| [pair[0], pair[1]])
}

/// The segments of all polygons, each tagged with its polygon's place.
pub fn rings_of<'a>(polygons: impl Iterator<Item = &'a Paths>) -> Segments {
    Segments::new(polygons.enumerate().flat_map(|(index, rings)| segments_of(rings).map(move |ends| (ends, index))))
}

/// Wherever a feature lies inside the outline, a line of its kind must be within reach.
pub fn check_features(subject: &Subject, sources: &Sources, outline: &Segments, findings: &mut Findings) {
    let lines = subject.tin.lines.iter().map(|line| (line.ends.map(|end| subject.written(end)), line.mask as usize));
    let lines = Segments::new(lines);
    let missing_along = |kind: Kind, segment @ [from, to]: Segment| {
        let followed = lines.stretches_near(segment, sources.reach).filter(|&(_, mask)| mask as u32 & kind.bit() != 0);
        // With the outline's surroundings taken out too, what is left lies wholly inside or wholly outside.
        let excused = followed.chain(outline.stretches_near(segment, sources.reach));
        let left = remainder(excused.map(|(stretch, _)| stretch)).into_iter();
        left.map(move |[start, end]| (between(from, to, start.midpoint(end)), (end - start) * distance(from, to)))
            .filter(|&(middle, _)| !outline.around(middle).is_empty())
    };
    // Snapping or simplifying may shrink a small path to a point.
    let is_lasting =
        |path: &&Vec<Point>| [0, 1].map(|axis| extent(path, axis)).iter().any(|[low, high]| high - low > sources.reach);
    let missing_of = |feature: &Feature| {
        let pairs = feature.paths.iter().filter(is_lasting).flat_map(|path| path.windows(2));
        pairs.flat_map(|pair| missing_along(feature.kind, [pair[0], pair[1]])).collect::<Vec<_>>()
    };
    for (middle, length) in sources.features.par_iter().flat_map_iter(missing_of).collect::<Vec<_>>() {
        findings.note_amount(Fault::FeatureMissing, middle, length);
    }
}

/// Ids change only across lines, so the triangles that touch a line speak for all.
pub fn check_ids(subject: &Subject, sources: &Sources, findings: &mut Findings) {
    let (ids, polygons): (Vec<_>, Vec<_>) =
        sources.features.iter().filter_map(|feature| Some((feature.catchment_id?, &feature.paths))).unzip();
    let (tin, rings) = (subject.tin, rings_of(polygons.into_iter()));
    let mut is_on_line = vec![false; tin.points.len()];
    tin.lines.iter().flat_map(|line| line.ends).for_each(|end| is_on_line[end as usize] = true);
    let centre_if_wrong = |(index, &triangle): (usize, &[u32; 3])| {
        triangle.iter().find(|&&vertex| is_on_line[vertex as usize])?;
        let (centre, id) = (subject.centre(triangle), tin.catchment_ids.get(index));
        let units = rings.around(centre);
        let is_wrong = !units.is_empty() && units.iter().all(|&unit| Some(&ids[unit]) != id);
        (is_wrong && !rings.is_within(sources.reach, centre)).then_some(centre)
    };
    for centre in tin.triangles.par_iter().enumerate().filter_map(centre_if_wrong).collect::<Vec<_>>() {
        findings.note(Fault::WrongId, centre);
    }
}
