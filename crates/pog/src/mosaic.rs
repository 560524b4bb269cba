//! Opens the tiles that a source names, and makes one DEM of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gdal::raster::GdalDataType;
use rasputin_raster::{
    Geometry, Mosaic, Pool, ReadError, Regridded, Seams, SharedHeights, Tile, Vrt, Window, archive_of, open_twins,
    rasters_at,
};
use rayon::prelude::*;

use crate::lattices::{self, Lattice};
use crate::{Dem, DemSource};

type Placed = Vec<(PathBuf, Window)>;

/// What became of the tiles of a mosaic.
#[derive(Clone)]
pub struct Tiling {
    pub tiles: usize,
    /// Those that lie on another lattice than the mosaic.
    pub resampled: Vec<PathBuf>,
    /// The mosaic's grid and each tile's place in it, if none was resampled.
    pub placed: Option<Arc<(Geometry, Placed)>>,
    /// Fills as heights are read.
    pub seams: Arc<Seams>,
}

/// Every raster of the source, once. Only their headers are read.
pub(crate) fn open_tiles(source: &DemSource) -> Result<Vec<Dem>, ReadError> {
    let mut paths = Vec::new();
    for path in &source.paths {
        paths.extend(rasters_at(path)?);
    }
    let mut named: Vec<_> = paths.into_iter().map(|path| (path.canonicalize().unwrap_or(path.clone()), path)).collect();
    named.sort();
    named.dedup_by(|one, other| one.0 == other.0);
    let pool = Pool::default();
    let paths: Vec<_> = named.iter().map(|(_, path)| path.as_path()).collect();
    let open = |(twin, path): (_, &&Path)| match twin {
        Some(file) => Ok(vec![pooled(Dem::of_file(file, source), &pool)]),
        None => open_path(path, source, &pool),
    };
    let opened: Vec<_> = open_twins(&paths, &source.declared).into_par_iter().zip(&paths).map(open).collect();
    let tiles: Vec<_> = opened.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    if source.arcseconds.is_none() {
        return Ok(tiles);
    }
    // All overviews or none, since a mixture would be resampled twice.
    let overviews: Vec<_> = tiles.par_iter().map(|tile| tile.clone().with_overview(source)).collect();
    let overviews = overviews.into_iter().collect::<Result<Vec<_>, _>>()?;
    if overviews.iter().any(|tile| tile.entrance.is_none()) {
        return Ok(tiles);
    }
    Ok(overviews.into_iter().map(|tile| pooled(tile, &pool)).collect())
}

fn pooled(tile: Dem, pool: &Pool) -> Dem {
    Dem { heights: pool.admit(tile.heights), ..tile }
}

fn open_path(path: &Path, source: &DemSource, pool: &Pool) -> Result<Vec<Dem>, ReadError> {
    let open = |path: &Path| {
        let mut tile = Dem::open_file(path, source)?;
        tile.files.extend(archive_of(path));
        Ok(pooled(tile, pool))
    };
    let whole = open(path)?;
    let Some(vrt) = Vrt::open(path)? else { return Ok(vec![whole]) };
    // The index of a tile set spans the globe, and lacks the class and the shift that its tiles declare.
    let is_global = whole.on_global_grid && whole.geometry.first == [0.0; 2] && whole.class().is_none();
    let is_pog = |file: &PathBuf| open(file).is_ok_and(|tile: Dem| tile.class().is_some() && tile.rung == whole.rung);
    if !(is_global && vrt.files.first().is_some_and(is_pog)) {
        return Ok(vec![Dem { heights: vrt.without_gaps(path, whole.heights), ..whole }]);
    }
    if vrt.files.len() < vrt.places.len() {
        let cause = format!("only {} of the {} tiles that it lists exist", vrt.files.len(), vrt.places.len());
        return Err(ReadError { name: path.display().to_string(), cause });
    }
    let tiles: Vec<_> = vrt.files.par_iter().map(|file| open(file)).collect();
    let mut tiles = tiles.into_iter().collect::<Result<Vec<_>, _>>()?;
    tiles[0].files.push(path.into());
    Ok(tiles)
}

/// There is at least one tile.
pub(crate) fn assemble(mut tiles: Vec<Dem>) -> Result<Dem, ReadError> {
    if tiles.len() == 1 {
        return Ok(tiles.remove(0));
    }
    tiles.iter().try_for_each(|tile| check_alike(&tiles[0], tile))?;
    let mut tiling = Tiling { tiles: tiles.len(), resampled: Vec::new(), placed: None, seams: Arc::default() };
    let storage = |dem: &Dem| (dem.header.data_type, dem.header.scale, dem.header.offset);
    let stored_alike = tiles.iter().all(|tile| storage(tile) == storage(&tiles[0]));
    let lattices = lattices::sorted(tiles);
    let (own, others) = (&lattices[0], &lattices[1..]);

    let foreign = others.iter().flat_map(|lattice| &lattice.0);
    let reaches = foreign.map(|tile| Regridded::reach(&tile.geometry, own.geometry()));
    let (geometry, places) = lattices::around(own.geometry(), &own.corners().chain(reaches).collect::<Vec<_>>());
    let mut places = places.into_iter();
    let mut parts = tiles_at(own, &mut places);
    let placed = || Arc::new((geometry, parts.iter().map(|tile| (tile.name.clone(), tile.place)).collect()));
    tiling.placed = others.is_empty().then(placed);
    for lattice in others {
        // Joined first, so that a node between two of these tiles is blended from both.
        let (from, source) = joined(lattice, &tiling.seams);
        for (tile, place) in lattice.0.iter().zip(&mut places) {
            let heights = Arc::new(Regridded { source: source.clone(), from, to: crate::bbox::cut(geometry, place) });
            parts.push(Tile { name: tile.name.clone(), place, heights, rank: lattice.coarseness(&geometry) });
            tiling.resampled.push(tile.name.clone());
        }
    }
    let heights = Arc::new(Mosaic::new(geometry.shape, parts, &tiling.seams));
    let mut dem = Dem { geometry, heights, tiling: Some(tiling), ..own.0[0].clone() };
    // Entry onto a rung rounds to this type, so it must hold every tile's heights.
    if !(stored_alike && others.is_empty()) {
        dem.header.data_type = GdalDataType::Float64;
    }
    Ok(dem)
}

impl Dem {
    /// The mosaic of [`Tiling::placed`] again, from only some of its tiles.
    pub fn of_tiles(source: &DemSource, geometry: Geometry, placed: &[(PathBuf, Window)]) -> Result<Self, ReadError> {
        let (pool, mut tiles) = (Pool::default(), Vec::new());
        for (path, place) in placed {
            // For its settings of GDAL.
            rasters_at(path)?;
            let changed = || ReadError { name: path.display().to_string(), cause: "its size has changed".into() };
            tiles.push(
                open_path(path, source, &pool)?
                    .pop()
                    .filter(|tile| tile.geometry.shape == place.shape())
                    .ok_or_else(changed)?,
            );
        }
        let files = tiles.iter().flat_map(|tile| tile.files.clone()).collect();
        let first =
            tiles.first().ok_or(ReadError { name: "the DEM".into(), cause: "no tile lies there".into() })?.clone();
        let tiling = Tiling { tiles: tiles.len(), resampled: Vec::new(), placed: None, seams: Arc::default() };
        let parts = tiles_at(&Lattice(tiles), placed.iter().map(|&(_, place)| place));
        let heights = Arc::new(Mosaic::new(geometry.shape, parts, &tiling.seams));
        Ok(Self { geometry, whole: geometry, heights, files, tiling: Some(tiling), ..first })
    }
}

fn tiles_at(lattice: &Lattice, places: impl Iterator<Item = Window>) -> Vec<Tile> {
    let tile = |(dem, place): (&Dem, _)| Tile { name: dem.name.clone(), place, heights: dem.heights.clone(), rank: 0 };
    lattice.0.iter().zip(places).map(tile).collect()
}

fn joined(lattice: &Lattice, seams: &Arc<Seams>) -> (Geometry, SharedHeights) {
    let (geometry, places) = lattices::around(lattice.geometry(), &lattice.corners().collect::<Vec<_>>());
    (geometry, Arc::new(Mosaic::new(geometry.shape, tiles_at(lattice, places.into_iter()), seams)))
}

/// One tile's header speaks for the mosaic, so the others must not contradict it.
fn check_alike(one: &Dem, other: &Dem) -> Result<(), ReadError> {
    let class = |dem: &Dem| dem.class().unwrap_or("covariate").to_owned();
    let unit = |dem: &Dem| dem.header.unit.clone().unwrap_or("no declared unit".into());
    let is_metric = |dem: &Dem| dem.header.unit.is_none() || dem.header.metres_per_unit == Some(1.0);
    let both = |test: &dyn Fn(&Dem) -> bool| test(one) && test(other);
    let units_fit = unit(one) == unit(other) || both(&is_metric) || both(&|dem| dem.header.metres_per_unit.is_some());
    let cause = match (one.crs(), other.crs()) {
        (Some(a), Some(b)) if !a.is_same(b) => {
            format!("they are in {a} and in {b}; keep to one CRS with --bbox, or convert them with gdalwarp")
        }
        (Some(crs), None) | (None, Some(crs)) => format!("one is in {crs} and one has no CRS; give it with --dem-crs"),
        _ if one.geometry.axes != other.geometry.axes => {
            "they are rotated differently; align them with gdalwarp".into()
        }
        _ if class(one) != class(other) => format!("they are of the classes {} and {}", class(one), class(other)),
        _ if !units_fit => format!("their heights are in {} and in {}; give --z-unit", unit(one), unit(other)),
        _ => return Ok(()),
    };
    Err(ReadError { name: format!("{} and {} as one DEM", one.name.display(), other.name.display()), cause })
}
