//! Opens and checks the sources before there is a mesh.

use std::path::PathBuf;

use gdal::GdalOpenFlags;
use rasputin_mesh::{Column, Tin};
use rasputin_pog::Class;
use rasputin_raster::{Bounds, Crs, CrsKind, Geometry, open_dataset};
use rasputin_vector::Extent;

use crate::grid::Grid;
use crate::names::Names;
use crate::polygons::Polygons;
use crate::{Attribute, AttributeError, AttributeRecord};

/// A share of a box's size, for sides that bulge in another CRS.
const MARGIN: f64 = 0.02;

/// The DEM's grid, within which any mesh will lie.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub geometry: &'a Geometry,
    pub crs: Option<&'a Crs>,
}

/// What a source's coordinates mean.
pub(crate) struct Frame {
    pub crs: Option<Crs>,
    /// False if the CRS is the DEM's for want of another.
    pub is_own: bool,
    /// Around the region.
    window: Extent,
}

impl Frame {
    pub fn new(claimed: Option<&Crs>, region: Region) -> Result<Self, String> {
        let has_ties = |crs: &Crs| crs.kind != CrsKind::Local;
        let way = region.crs.zip(claimed).filter(|(dem, own)| dem.is_same(own) || (has_ties(dem) && has_ties(own)));
        let (crs, mut bounds) = (way.map(|(_, own)| own).or(region.crs), Bounds::of(region.geometry));
        if let Some((dem, own)) = way {
            bounds = bounds.reprojected(dem, own).map_err(|error| format!("the DEM's {error}"))?;
        }
        let turn = crs.and_then(Crs::full_turn).filter(|_| bounds.east < bounds.west).unwrap_or(0.0);
        let window = Extent { min: [bounds.west, bounds.south], max: [bounds.east + turn, bounds.north] };
        Ok(Self {
            crs: crs.cloned(),
            is_own: way.is_some(),
            window: window.grown(window.size().map(|side| side * MARGIN)),
        })
    }

    /// The region, under each name of its longitudes that meets `extent`.
    pub fn windows_on(&self, extent: Extent) -> impl Iterator<Item = Extent> {
        let turns = self.crs.as_ref().and_then(Crs::full_turn).into_iter().flat_map(|turn| [-turn, turn]);
        let windows = [0.0].into_iter().chain(turns).map(|shift| self.window.moved_east(shift));
        windows.filter(move |window| window.overlaps(extent))
    }

    pub fn no_overlap(&self, extent: Extent) -> String {
        let crs = match &self.crs {
            Some(crs) if self.is_own => format!("in {crs}"),
            Some(_) => "and has no CRS that fits".into(),
            None => "and the DEM has no CRS, which --dem-crs gives".into(),
        };
        format!("it has nothing at the DEM\n  it spans      {extent} {crs}\n  the DEM spans {}", self.window)
    }
}

pub(crate) enum Values {
    Grid(Box<Grid>),
    Polygons(Polygons),
}

pub(crate) struct Opened {
    pub asked: Attribute,
    /// None for the share that polygons cover.
    pub class: Option<Class>,
    pub class_from: &'static str,
    pub frame: Frame,
    /// For classes that are text: by key, the label and its column.
    pub labels: Option<Vec<(String, String)>>,
    pub files: Vec<PathBuf>,
    pub values: Values,
    /// Classes that get a column even if no triangle has them.
    pub expected: Vec<i64>,
}

impl Opened {
    fn new(asked: &Attribute, region: Region) -> Result<Self, String> {
        let source = &asked.source;
        let opens = |kind| open_dataset(&source.file, kind).is_ok();
        let names_a_layer = source.layer.is_some() || source.field.is_some();
        match opens(GdalOpenFlags::GDAL_OF_RASTER) && !(names_a_layer && opens(GdalOpenFlags::GDAL_OF_VECTOR)) {
            true => Grid::open(asked, region),
            false => Polygons::open(asked, region),
        }
    }
}

/// Sources that are ready for any number of meshes in one region.
pub struct Attributes(Vec<Opened>);

impl Attributes {
    pub fn open(asked: &[Attribute], region: Region) -> Result<Self, AttributeError> {
        let mut names = Names::new();
        for asked in asked {
            let claimed = names.claim(&asked.name).and_then(|()| names.claim(&format!("{}_uncovered", asked.name)));
            claimed.map_err(|cause| asked.error(cause))?;
        }
        let open = |asked: &Attribute| {
            let opened = Opened::new(asked, region).map_err(|cause| asked.error(cause))?;
            if matches!(opened.class, Some(Class::Categorical { .. })) && opened.labels.is_none() {
                names.claim_numbers(&asked.name).map_err(|cause| asked.error(cause))?;
            }
            Ok(opened)
        };
        let mut all = asked.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        for (_, column) in all.iter_mut().flat_map(|opened| &mut opened.labels).flatten() {
            *column = names.claim_like(column);
        }
        Ok(Self(all))
    }

    /// Every file that is read, sidecars included.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().flat_map(|opened| &opened.files)
    }

    /// For each attribute, the keys of all its classes in the region. A categorical raster is read for them.
    pub fn classes(&self) -> Result<Vec<Vec<i64>>, AttributeError> {
        let classes = |opened: &Opened| {
            let classes = match &opened.values {
                _ if !matches!(opened.class, Some(Class::Categorical { .. })) => Vec::new(),
                Values::Grid(grid) => grid.classes(&opened.frame, |count| opened.check_size(count, 0, 0))?,
                Values::Polygons(polygons) => polygons.classes(),
            };
            opened.check_size(classes.len(), 0, 0).map(|()| classes)
        };
        self.0.iter().map(|opened| classes(opened).map_err(|cause| opened.asked.error(cause))).collect()
    }

    /// Gives every mesh a column for each of those classes.
    pub fn expect(&mut self, classes: &[Vec<i64>]) {
        self.0.iter_mut().zip(classes).for_each(|(opened, classes)| opened.expected = classes.clone());
    }

    /// For a mesh on the map. Other classes get a column if they are under a triangle. All may take `room` bytes.
    pub fn columns(
        &self,
        tin: &Tin,
        map: Option<&Crs>,
        room: u64,
    ) -> Result<(Vec<Column>, Vec<AttributeRecord>), AttributeError> {
        let (mut columns, mut records) = (Vec::new(), Vec::new());
        for opened in &self.0 {
            let room = room.saturating_sub((columns.len() * tin.triangles.len() * size_of::<f64>()) as u64);
            let outcome = match &opened.values {
                Values::Grid(grid) => opened.columns(&**grid, (tin, map), room).inspect(|_| grid.close()),
                Values::Polygons(polygons) => opened.columns(polygons, (tin, map), room),
            };
            let (more, record) = outcome.map_err(|cause| opened.asked.error(cause))?;
            columns.extend(more);
            records.push(record);
        }
        Ok((columns, records))
    }
}
