//! Turns the user's domain and features into the kernel's constraints, and reports what became of them.

mod area;
mod around;
mod catchments;
mod clip;
mod densify;
mod derived;
mod expected;
mod grid;
mod input;
mod needed;
mod route;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use rasputin_mesh::{Kind, Tin};
use rasputin_noding::{Feature, Role, Tally};
use rasputin_pog::Dem;
use rasputin_raster::Crs;
use rasputin_refinement::Constraints;
use rasputin_vector::{Flaws, Point};
use rayon::prelude::*;

use crate::meshing::{Phases, timed};
use crate::record::{CatchmentName, Catchments, Domain, LayerRead, Mended, VectorRecord};
use crate::routing::Routed;
use crate::{Error, Unmeshable, Unusable, Vectors};
pub(crate) use around::around;
pub(crate) use catchments::NO_ID;
use catchments::Numbering;
pub(crate) use expected::expected;
use grid::Grid;
use input::Input;
pub(crate) use needed::{Outline, thinned, window_around};

/// Up to this share, the lattice measures a loss better than a second measurement of the whole domain would.
const SMALL_LOSS: f64 = 0.01;

/// What is known of the sources, apart from the shapes that the kernel gets.
pub(crate) struct Sources {
    grid: Grid,
    inputs: Vec<Input>,
    /// How many of them are the user's. The rest come from routing.
    layers: usize,
    /// The derived streams, in the order of their ids.
    reaches: Vec<Feature>,
    numbering: Numbering,
    /// By the number in [`Role::Unit`].
    pub unit_ids: Vec<i64>,
    polygons_without_id: usize,
}

impl Sources {
    /// `map` is the mesh's CRS, if it is not the DEM's.
    pub fn read(
        vectors: &Vectors,
        routed: Option<&Routed>,
        dem: &Dem,
        map: Option<&Crs>,
        phases: &mut Phases,
    ) -> Result<(Self, Constraints), Error> {
        let unmeshable = |cause: Unmeshable| cause.of(&dem.name);
        let grid = Grid::new(dem, map, vectors.snap_spacing.metres()).map_err(|error| unmeshable(error.into()))?;
        let sources: Vec<_> = vectors.sources().collect();
        let read = || sources.par_iter().map(|&(source, kind)| Input::read(source, kind, &grid)).collect::<Vec<_>>();
        let mut inputs = timed(phases, "read vectors", read).into_iter().collect::<Result<Vec<_>, _>>()?;
        let (layers, with_units) = (inputs.len(), inputs.iter().all(|input| input.kind != Kind::Catchment));
        inputs.extend(routed.into_iter().flat_map(|routed| derived::inputs(routed, dem, with_units)));

        let numbering = Numbering::new(inputs.iter().flat_map(|input| &input.values).flatten());
        let mut sources =
            Self { grid, inputs, layers, reaches: Vec::new(), numbering, unit_ids: Vec::new(), polygons_without_id: 0 };
        let mut features = timed(phases, "snap", || sources.take_features())?;
        if vectors.simplify.metres() > 0.0 {
            let distance = vectors.simplify.metres() / sources.grid.longest_pixel_m();
            features = timed(phases, "simplify", || rasputin_noding::simplify(&features, distance))
                .map_err(|error| unmeshable(error.into()))?;
        }
        sources.reaches = features[features.len() - routed.map_or(0, |routed| routed.reaches.len())..].into();
        let constraints = Constraints {
            pixels_per_cell: sources.grid.pixels_per_cell,
            features,
            start_min_angle_deg: vectors.start_min_angle.degrees(),
            feet: vectors.feet,
        };
        Ok((sources, constraints))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().flat_map(|input| &input.files)
    }

    /// The error for a domain that holds no data.
    pub fn no_overlap(&self) -> Option<Error> {
        self.domain().map(|domain| domain.no_overlap.clone().of(&domain.source))
    }

    pub fn catchment_names(&self) -> impl Iterator<Item = CatchmentName> {
        (1..).zip(self.numbering.names.iter().cloned()).map(|(id, name)| CatchmentName { id, name })
    }

    fn domain(&self) -> Option<&Input> {
        self.inputs.iter().find(|input| input.kind == Kind::Domain)
    }

    fn take_features(&mut self) -> Result<Vec<Feature>, Error> {
        let mut features = Vec::new();
        // For each id, its unit and the input that has it.
        let mut units = HashMap::new();
        let mut numbered = 0;
        for index in 0..self.inputs.len() {
            let mut shapes = std::mem::take(&mut self.inputs[index].shapes);
            let Input { source, kind, values, .. } = &self.inputs[index];
            if let Some(map) = &self.grid.map {
                densify::densify(&mut shapes, &self.grid, map).map_err(|error| Unusable::from(error).of(source))?;
            }
            for shape in shapes {
                let role = match (kind, shape.is_polygon) {
                    (_, false) => Role::Line,
                    (Kind::Domain, _) => Role::Domain,
                    (Kind::Catchment, _) => {
                        let id = match source.field {
                            Some(_) => self.numbering.id(values[shape.feature].as_ref()),
                            None => (numbered + shape.feature + 1) as i64,
                        };
                        let (unit, owner) = *units.entry(id).or_insert_with(|| {
                            self.unit_ids.push(id);
                            (self.unit_ids.len() as u32 - 1, index)
                        });
                        if id == NO_ID {
                            self.polygons_without_id += 1;
                            Role::Shore
                        } else if owner == index {
                            Role::Unit(unit)
                        } else {
                            let id = values[shape.feature].clone().unwrap_or_else(|| id.to_string());
                            return Err(
                                Unusable::SharedId { id, other: self.inputs[owner].source.to_string() }.of(source)
                            );
                        }
                    }
                    _ => Role::Shore,
                };
                let snap = |path: Vec<Point>| path.into_iter().map(|point| self.grid.pixel(point)).collect();
                features.push(Feature { paths: shape.paths.into_iter().map(snap).collect(), mask: kind.bit(), role });
            }
            if *kind == Kind::Catchment && source.field.is_none() {
                numbered += values.len();
            }
        }
        Ok(features)
    }

    /// Gives the triangles their catchment ids, and returns the figures. The mesh is still on the lattice.
    pub fn finish(&self, vectors: &Vectors, tin: &mut Tin, units: &[Option<u32>], tally: Tally) -> VectorRecord {
        let pixel_area = self.grid.pixel_area_under(tin);
        let meshed_area_m2 = tally.meshed_area * pixel_area;
        let catchments = (!self.unit_ids.is_empty()).then(|| {
            let id = |triangle| {
                units.get(triangle).copied().flatten().map_or(NO_ID, |unit: u32| self.unit_ids[unit as usize])
            };
            tin.catchment_ids = (0..tin.triangles.len()).into_par_iter().map(id).collect();
            let mut is_used = vec![false; self.unit_ids.len()];
            units.iter().flatten().for_each(|&unit| is_used[unit as usize] = true);
            let used: BTreeSet<_> =
                self.unit_ids.iter().zip(is_used).filter_map(|(&id, used)| used.then_some(id)).collect();
            Catchments {
                count: used.len(),
                area_in_none_m2: if units.is_empty() { meshed_area_m2 } else { tally.area_in_no_unit * pixel_area },
                area_in_several_m2: tally.area_in_several_units * pixel_area,
                polygons_without_id: self.polygons_without_id,
                names: self.catchment_names().filter(|named| used.contains(&named.id)).collect(),
            }
        });
        tin.reach_ids = derived::reach_ids(&self.reaches, &self.grid, tin);
        // Derived units share their borders and run past the mesh by design, which is nothing to report.
        let (given, derived) = self.inputs.split_at(self.layers);
        let is_counted = derived.is_empty() || given.iter().any(|input| input.kind != Kind::Domain);
        let counted = |count: usize| if is_counted { count } else { 0 };
        let sum = |count: fn(&Input) -> usize| self.inputs.iter().map(count).sum::<usize>();
        let flaws = |count: fn(Flaws) -> usize| self.inputs.iter().map(|input| count(input.flaws)).sum();
        VectorRecord {
            layers: given.iter().map(LayerRead::of).collect(),
            snap_spacing_m: self.grid.pixel_m(),
            simplify_m: vectors.simplify.metres(),
            start_min_angle_deg: vectors.start_min_angle.degrees(),
            constraint_feet: vectors.feet,
            constraint_edges: tin.lines.len(),
            meshed_area_m2,
            domain: self.domain().map(|domain| self.measure(domain, tally, meshed_area_m2)),
            catchments,
            mended: Mended {
                self_intersecting_polygons: tally.self_intersecting,
                unclosed_rings: flaws(|flaws| flaws.unclosed_rings),
                repeated_points: flaws(|flaws| flaws.repeated_points),
                non_finite_points: flaws(|flaws| flaws.not_finite),
                zero_length_reaches: flaws(|flaws| flaws.zero_length),
                empty_geometries: flaws(|flaws| flaws.empty),
                ignored_points: flaws(|flaws| flaws.points),
                ignored_lines: sum(|input| input.ignored_lines),
                crossings: counted(tally.crossings),
                merged_edges: counted(tally.merged_edges),
                clipped_features: counted(tally.clipped),
                features_outside: counted(tally.wholly_outside)
                    + sum(|input| if input.kind == Kind::Domain { 0 } else { input.outside }),
            },
        }
    }

    fn measure(&self, domain: &Input, tally: Tally, meshed_area_m2: f64) -> Domain {
        let kept = (tally.meshed_area / tally.domain_area).min(1.0);
        let area_m2 = if !domain.cut && (self.grid.is_equal_area() || kept > 1.0 - SMALL_LOSS) {
            Some(meshed_area_m2 / kept)
        } else {
            let crs = domain.crs.as_ref().or(self.grid.crs.as_ref());
            area::of_union(domain.original.clone(), crs).map(|area| area.max(meshed_area_m2))
        };
        Domain { area_m2, share_lost: area_m2.map(|area| 1.0 - meshed_area_m2 / area) }
    }
}

impl LayerRead {
    fn of(input: &Input) -> Self {
        let source = rasputin_vector::Source {
            file: input.source.file.file_name().unwrap_or_default().into(),
            ..input.source.clone()
        };
        let crs = input.crs.as_ref().map(Crs::to_string);
        Self { kind: crate::settings::name_of(input.kind), source: source.to_string(), crs }
    }
}
