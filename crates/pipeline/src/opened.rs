//! Opens and checks all inputs of a run, and finds the part of the DEM that it needs.

use std::path::PathBuf;
use std::time::Instant;

use rasputin_attributes::{Attributes, Region};
use rasputin_pog::Dem;
use rasputin_raster::{Crs, Placement};
use rasputin_refinement::Constraints;

use crate::meshing::{Phases, timed};
use crate::routing::Routed;
use crate::sizing::Limits;
use crate::vectors::{Outline, Sources, thinned};
use crate::{Error, Settings, Size, Unmeshable, Unusable, Voids, map_crs, meshable, poles};

/// The inputs of a run, with no height read yet.
pub(crate) struct Opened {
    pub dem: Dem,
    /// The mesh's.
    pub crs: Option<Crs>,
    pub placement: Placement,
    pub pole_rows: usize,
    pub vectors: Option<(Sources, Constraints)>,
    pub routed: Option<Routed>,
    pub limits: Limits,
    pub attributes: Attributes,
    pub phases: Phases,
}

impl Opened {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let started = Instant::now();
        let whole = Dem::open(&settings.dem)?;
        let unmeshable = |cause: Unmeshable| cause.of(&whole.name);
        meshable::check(&whole).map_err(unmeshable)?;
        if let (Some((source, _)), Size::Stride(_)) = (settings.vectors.sources().next(), settings.size) {
            return Err(Unusable::AtStride.of(source));
        }
        if let (Some(flag), Size::Stride(_)) = (settings.routing.flag(), settings.size) {
            return Err(Unusable::AtStride.of(&flag.into()));
        }
        match (settings.sizing.max_area, settings.size, settings.voids) {
            (Some(_), Size::Stride(_), _) => return Err(unmeshable(Unmeshable::AreaAtStride)),
            (Some(_), _, Voids::Bridge) => return Err(unmeshable(Unmeshable::AreaOverVoids)),
            _ => {}
        }
        if settings.drain && matches!(settings.size, Size::Stride(_)) {
            return Err(unmeshable(Unmeshable::DrainAtStride));
        }
        let mut phases = vec![("open", started.elapsed())];
        let routed = timed(&mut phases, "route", || settings.routing.run(&whole, &settings.vectors))?;
        phases.truncate(1 + usize::from(routed.is_some()));
        let started = Instant::now();
        // Whether a void is enclosed may be decided far from the domain.
        let may_narrow = !matches!(settings.voids, Voids::Bridge);
        let outline = if may_narrow { Outline::read(&settings.vectors, &whole)? } else { None };
        let mut dem = outline.as_ref().map_or(whole.clone(), |outline| whole.window(outline.rough_window()));
        if let Some(routed) = routed.as_ref().filter(|_| may_narrow) {
            let moved = settings.vectors.simplify.metres() + settings.vectors.snap_spacing.metres();
            dem = routed.window(&whole, moved)?.map_or(dem, |window| whole.window(window));
        }
        let crs = mesh_crs(&dem, settings).map_err(unmeshable)?;
        let map = crs.as_ref().filter(|_| Placement::new(dem.geometry, dem.crs(), crs.as_ref()).reprojects());
        if let Some(outline) = outline {
            dem = whole.window(outline.window(map)?);
        }
        let pole_rows = poles::fit(&mut dem, crs.as_ref()).map_err(unmeshable)?;
        let placement = Placement::new(dem.geometry, dem.crs(), crs.as_ref());
        phases[0].1 += started.elapsed();
        let mut vectors = None;
        if settings.vectors.sources().next().is_some() || routed.is_some() {
            let (sources, constraints) = Sources::read(&settings.vectors, routed.as_ref(), &dem, map, &mut phases)?;
            if may_narrow {
                dem = thinned(dem, &constraints);
            }
            vectors = Some((sources, constraints));
        }
        let far = match settings.size {
            Size::Tolerance(tolerance) | Size::Capped(tolerance, _) => Some(tolerance.metres()),
            Size::Stride(_) | Size::Triangles(_) => None,
        };
        let limits = settings.sizing.limits(&dem, crs.as_ref(), far)?;
        let started = Instant::now();
        let attributes = Attributes::open(&settings.attributes, Region { geometry: &dem.geometry, crs: dem.crs() })?;
        phases[0].1 += started.elapsed();
        Ok(Self { dem, crs, placement, pole_rows, vectors, routed, limits, attributes, phases })
    }

    /// Every file that is read, but for the DEM's.
    pub fn other_files(&self) -> Vec<PathBuf> {
        let vectors = self.vectors.iter().flat_map(|(sources, _)| sources.files());
        vectors.chain(self.attributes.files()).chain(&self.limits.files).cloned().collect()
    }
}

fn mesh_crs(dem: &Dem, settings: &Settings) -> Result<Option<Crs>, Unmeshable> {
    match (dem.crs(), &settings.out_crs) {
        (Some(own), None) => map_crs::choose(&dem.geometry, own).map(Some),
        (None, Some(_)) => Err(Unmeshable::NoCrs),
        (_, asked) => Ok(asked.clone()),
    }
}
