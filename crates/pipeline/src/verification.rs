//! Measures a mesh file against its DEM: finds how the two relate, and hands them to the verifier.

use std::error::Error as StdError;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::PathBuf;

use rasputin_mesh::{Format, Kind, Tin, VtkFile};
use rasputin_pog::{BoundingBox, Dem, DemSource, Registration};
use rasputin_raster::{CellLimit, Crs, CrsKind, Geometry, Placement};
use rasputin_vector::Extent;
use rasputin_verify::{Claims, Placement as _, PlacementError, Report};

use crate::meshing::metres_per_height_unit;
use crate::outputs::sidecar_of;
use crate::vectors::{Outline, expected, window_around};
use crate::{Area, Error, MinAngle, Sizing, Vectors, meshable, poles};

pub(crate) type Cause = Box<dyn StdError + Send + Sync>;

/// What to measure. Whatever is `None` is taken from the mesh's title line.
#[derive(Clone, Debug)]
pub struct Verification {
    pub mesh: PathBuf,
    pub dem: DemSource,
    pub tolerance_m: Option<f64>,
    /// Without one, triangles under the default angle are only counted.
    pub min_angle: Option<MinAngle>,
    pub sizing: Sizing,
    /// What the mesh was made from. Without sources, only its own lines are checked.
    pub vectors: Vectors,
}

impl Verification {
    /// A broken promise is no error: the report lists it.
    pub fn run(&self) -> Result<Report, Error> {
        self.measure().map_err(|cause| Error::Verify { mesh: self.mesh.clone(), cause })
    }

    fn measure(&self) -> Result<Report, Cause> {
        if Format::of(&self.mesh).is_some_and(|format| !matches!(format, Format::Vtk)) {
            return Err("only .vtk is read; add --out FILE.vtk to the run, whose formats all hold the same mesh".into());
        }
        let VtkFile { mut tin, facts } = VtkFile::read(BufReader::new(File::open(&self.mesh)?))?;
        let titled = |key: &str| facts.get(key).map(String::as_str);
        let tolerance = match (self.tolerance_m, titled("tolerance_m")) {
            (None, Some(text)) => Some(text.parse().map_err(|_| format!("its title has tolerance_m={text}"))?),
            (given, _) => given,
        };
        let titled_rung =
            titled("arcseconds").map(|text| text.parse().map_err(|_| format!("its title has arcseconds={text}")));
        // A conditioned DEM is saved at its rung.
        let arcseconds = self.dem.arcseconds.or(titled_rung.filter(|_| titled("drain").is_none()).transpose()?);
        let titled_registration = (titled("registration") == Some("cell")).then_some(Registration::Cell);
        let registration = self.dem.registration.or(titled_registration);
        let bbox = self.dem.bbox.clone().map(Ok).or(titled("bbox").map(titled_box)).transpose()?;
        let dem = Dem::open(&DemSource { registration, arcseconds, bbox, ..self.dem.clone() })?;
        meshable::check(&dem).map_err(|cause| format!("{}: {cause}", dem.name.display()))?;
        let own_crs = self.own_crs(titled("crs"))?;
        let crs = own_crs.as_ref().or(dem.crs());
        let is_bridged = titled("voids") == Some("bridge");
        let mut dem = if is_bridged { dem.clone() } else { self.part_under(&tin, &dem, crs)? };
        poles::fit(&mut dem, own_crs.as_ref())?;
        check_size(&dem).map_err(|cause| format!("{}: {cause}", dem.name.display()))?;

        let unit = metres_per_height_unit(crs);
        tin.points.iter_mut().for_each(|point| point[2] *= unit);
        let claims = Claims {
            tolerance,
            min_angle: self.min_angle.unwrap_or_default().degrees(),
            bridged: titled("voids") == Some("bridge"),
        };
        let placement = MapPlacement::new(&dem, crs);
        let mut sources = expected(&self.vectors, &dem, crs.filter(|_| placement.placement.reprojects()), &placement)?;
        sources.angle_is_known = self.min_angle.is_some();
        sources.drains = titled("drain").map(crate::drain::drains);
        let titled_area = titled("max_area_m2").map(|text| {
            text.parse().ok().and_then(|area| Area::new(area).ok()).ok_or(format!("its title has max_area_m2={text}"))
        });
        let max_area = self.sizing.max_area.map(Ok).or(titled_area).transpose()?;
        sources.sizing = Sizing { max_area, ..self.sizing.clone() }.expected(&dem, crs, tolerance)?;
        Ok(rasputin_verify::verify_with_sources(&tin, &*dem.heights, &placement, claims, &sources)?)
    }

    /// A mesh of a domain needs only the DEM around itself, and around the domain that it is compared with.
    fn part_under(&self, tin: &Tin, dem: &Dem, crs: Option<&Crs>) -> Result<Dem, Cause> {
        if tin.lines.iter().all(|line| line.mask & Kind::Domain.bit() == 0) {
            return Ok(dem.clone());
        }
        let placement = MapPlacement::new(dem, crs);
        let mut points: Vec<_> = tin.points.iter().map(|&[x, y, _]| [x, y]).collect();
        placement.to_lattice(&mut points)?;
        let mut window = window_around(Extent::around(&points), dem);
        if let Some(outline) = Outline::read(&self.vectors, dem)? {
            window = window.joined(outline.window(crs.filter(|_| placement.placement.reprojects()))?);
        }
        Ok(dem.window(window))
    }

    fn own_crs(&self, code: Option<&str>) -> Result<Option<Crs>, String> {
        if let Some(code) = code {
            // GDAL would also take a path or an address here, and a mesh file must not make us open one.
            let is_code = code.split(':').count() == 2 && code.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
            let crs = is_code.then(|| code.parse().ok()).flatten();
            return crs.map(Some).ok_or_else(|| format!("its title has crs={code}, which is no known CRS"));
        }
        let sidecar = sidecar_of(&self.mesh);
        match fs::read_to_string(&sidecar) {
            Ok(wkt) => Crs::from_wkt(&wkt).map(Some).map_err(|_| format!("{} holds no CRS as WKT", sidecar.display())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(format!("cannot read {}: {error}", sidecar.display())),
        }
    }
}

fn check_size(dem: &Dem) -> Result<(), String> {
    CellLimit::RUN.check([dem.geometry.shape], "mesh and verify a part, with --bbox or --domain")?;
    let (needed, free) = (rasputin_verify::bytes_for_heights(&*dem.heights), crate::memory::free_bytes());
    let [needed_gb, free_gb] = [needed, free].map(|bytes| bytes as f64 / 1e9);
    let refusal = || {
        format!(
            "its rows are so long that they need {needed_gb:.1} GB, and {free_gb:.1} GB are free; lower --threads, or mesh a part"
        )
    };
    (needed <= free).then_some(()).ok_or_else(refusal)
}

fn titled_box(text: &str) -> Result<BoundingBox, String> {
    let sides = text.split(',').map(|side| side.parse().ok()).collect::<Option<Vec<f64>>>();
    let sides = sides.and_then(|sides| <[f64; 4]>::try_from(sides).ok()).ok_or(format!("its title has bbox={text}"))?;
    Ok(BoundingBox { bounds: sides.into(), crs: None })
}

/// The way between a DEM's lattice and a map, as the verifier asks for it.
struct MapPlacement {
    placement: Placement,
    geometry: Geometry,
    /// The columns in a full turn of longitude, if the DEM is in angles.
    columns_per_turn: Option<f64>,
}

impl MapPlacement {
    fn new(dem: &Dem, map: Option<&Crs>) -> Self {
        let angles = dem.crs().filter(|crs| crs.kind == CrsKind::Geographic);
        Self {
            placement: Placement::new(dem.geometry, dem.crs(), map),
            geometry: dem.geometry,
            columns_per_turn: angles.map(|crs| 360.0 / crs.unit / dem.geometry.spacing[0]),
        }
    }
}

impl rasputin_verify::Placement for MapPlacement {
    fn to_written(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        self.placement.to_map(points).map_err(|error| PlacementError(error.to_string()))
    }

    fn to_lattice(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        self.placement.to_lattice(points).map_err(|error| PlacementError(error.to_string()))?;
        // A projection gives back longitudes within 180° of Greenwich, wherever the DEM counts them.
        if let Some(turn) = self.columns_per_turn.filter(|_| self.placement.reprojects()) {
            let middle = self.geometry.last()[0] / 2.0;
            points.iter_mut().for_each(|[col, _]| *col -= turn * ((*col - middle) / turn).round());
        }
        Ok(())
    }

    fn is_affine(&self) -> bool {
        !self.placement.reprojects()
    }
}
