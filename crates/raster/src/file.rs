//! Heights from any raster that GDAL opens.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use gdal::errors::GdalError;
use gdal::raster::{ColorInterpretation, GdalDataType, GdalType, RasterBand};
use gdal::{Dataset, DatasetOptions, GdalOpenFlags, Metadata};

use crate::{Crs, Geometry, HeightSource, Heights, ReadError, Shape, Window, ffi};

/// Values beyond this stand for NoData in files that declare none, or declare it with too few digits.
const LARGEST_HEIGHT: f64 = 1e30;

/// What a file says about itself.
#[derive(Clone, Debug)]
pub struct Header {
    /// The cell centres, by the geotransform.
    pub geometry: Geometry,
    pub crs: Option<Crs>,
    /// The dataset's items in the default domain.
    pub metadata: BTreeMap<String, String>,
    pub data_type: GdalDataType,
    /// Rounded to the band's type.
    pub nodata: Option<f64>,
    /// Whether a mask or alpha band marks NoData.
    pub masked: bool,
    /// The declared unit of the heights.
    pub unit: Option<String>,
    /// Metres in that unit; none if it is not a length that is known here.
    pub metres_per_unit: Option<f64>,
    /// A height in metres is `stored * scale + offset`.
    pub scale: f64,
    pub offset: f64,
    pub block: Shape,
    /// The file and its sidecars.
    pub files: Vec<PathBuf>,
}

/// A single-band raster on disk.
#[derive(Debug)]
pub struct RasterFile {
    pub path: PathBuf,
    pub header: Header,
    /// A dataset serves one thread at a time, so there are as many as there have been readers at once.
    idle: Mutex<Vec<Dataset>>,
}

impl RasterFile {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let dataset = open_dataset(path, GdalOpenFlags::GDAL_OF_RASTER)?;
        let header = Header::of(&dataset).map_err(|cause| read_error(path, cause))?;
        Ok(Self { path: path.into(), header, idle: Mutex::new(vec![dataset]) })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Dataset>> {
        self.idle.lock().expect("no panic under this lock")
    }

    fn decode(&self, dataset: &mut Dataset, window: Window) -> Result<Heights, GdalError> {
        use GdalDataType::{Float32, Int16, UInt8, UInt16};
        let Header { data_type, nodata, masked, scale, offset, .. } = self.header;
        let nodata = nodata.unwrap_or(f64::NAN);
        let scaled = (scale, offset) != (1.0, 0.0);
        let band = dataset.rasterband(1)?;
        let mask = if masked { read_window(&band.open_mask_band()?, window)? } else { Vec::new() };
        let heights = if !scaled && matches!(data_type, UInt8 | Int16 | UInt16 | Float32) {
            let mut values = read_window::<f32>(&band, window)?;
            let is_valid = |value: f32| value != nodata as f32 && value.abs() <= LARGEST_HEIGHT as f32;
            blank(&mut values, is_valid, &mask, f32::NAN);
            Heights::Single(values)
        } else {
            let mut values = read_window::<f64>(&band, window)?;
            blank(&mut values, |value| value != nodata && value.abs() <= LARGEST_HEIGHT, &mask, f64::NAN);
            if scaled {
                values.iter_mut().for_each(|value| *value = *value * scale + offset);
            }
            Heights::Double(values)
        };
        // GDAL would otherwise keep every decoded block, up to a twentieth of the machine's memory.
        dataset.flush_cache()?;
        Ok(heights)
    }
}

impl HeightSource for RasterFile {
    fn shape(&self) -> Shape {
        self.header.geometry.shape
    }

    fn read_unit(&self) -> Shape {
        self.header.block
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let idle = self.idle().pop();
        let mut dataset = idle.map_or_else(|| open_dataset(&self.path, GdalOpenFlags::GDAL_OF_RASTER), Ok)?;
        let heights = self.decode(&mut dataset, window).map_err(|error| {
            read_error(&self.path, format!("the file is truncated or damaged ({})", ffi::cause(error)))
        })?;
        self.idle().push(dataset);
        Ok(heights)
    }
}

impl Header {
    fn of(dataset: &Dataset) -> Result<Self, String> {
        let band = height_band(dataset)?;
        let crs = dataset.spatial_ref().ok().map(Crs::new).transpose().map_err(|error| error.to_string())?;
        let unit =
            Some(band.unit()).filter(|unit| !["", "unknown", "unspecified"].contains(&unit.to_lowercase().as_str()));
        let metres_per_unit = unit.as_deref().and_then(metres_in);
        let metres = metres_per_unit.unwrap_or(1.0);
        let items = dataset.metadata_domain("").unwrap_or_default();
        let pairs = items.iter().filter_map(|item| item.split_once('='));
        let data_type = band.band_type();
        let as_stored = |value: f64| if data_type == GdalDataType::Float32 { (value as f32).into() } else { value };
        let mask = band.mask_flags().map_err(ffi::cause)?;
        let (cols, rows) = band.block_size();
        Ok(Self {
            geometry: cell_centres(dataset)?,
            crs,
            metadata: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
            data_type,
            nodata: band.no_data_value().map(as_stored),
            masked: !mask.is_all_valid() && !mask.is_nodata(),
            unit,
            metres_per_unit,
            scale: band.scale().unwrap_or(1.0) * metres,
            offset: band.offset().unwrap_or(0.0) * metres,
            block: Shape { rows, cols },
            files: ffi::files_of(dataset),
        })
    }
}

fn read_error(path: &Path, cause: String) -> ReadError {
    ReadError { name: path.display().to_string(), cause }
}

/// `kind` says whether rasters or vectors are wanted.
pub fn open_dataset(path: &Path, kind: GdalOpenFlags) -> Result<Dataset, ReadError> {
    let open_flags = kind | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
    Dataset::open_ex(path, DatasetOptions { open_flags, ..Default::default() }).map_err(|error| {
        let cause = ffi::cause(error);
        read_error(path, cause.trim_start_matches(&format!("{}: ", path.display())).into())
    })
}

fn height_band(dataset: &Dataset) -> Result<RasterBand<'_>, String> {
    let bands = dataset.rasterbands().flatten();
    match bands.filter(|band| band.color_interpretation() != ColorInterpretation::AlphaBand).count() {
        0 => Err("it has no band of its own; name one of the subdatasets that gdalinfo lists".into()),
        1 => dataset.rasterband(1).map_err(ffi::cause),
        count => Err(format!("it has {count} bands; pick the heights with gdal_translate -b")),
    }
}

fn cell_centres(dataset: &Dataset) -> Result<Geometry, String> {
    let transform = dataset.geo_transform().ok().filter(|terms| terms.iter().all(|term| term.is_finite()));
    let [west, dx, x_per_row, north, y_per_col, y_per_row] =
        transform.ok_or("it does not say where its cells lie; set that with gdal_translate -a_ullr")?;
    let dy = -y_per_row;
    if dx <= 0.0 || dy <= 0.0 || x_per_row != 0.0 || y_per_col != 0.0 {
        return Err("its grid is rotated or mirrored; turn it north-up with gdalwarp".into());
    }
    let (cols, rows) = dataset.raster_size();
    Ok(Geometry::new(Shape { rows, cols }, [west + dx / 2.0, north - dy / 2.0], [dx, dy]))
}

fn metres_in(unit: &str) -> Option<f64> {
    match unit.to_lowercase().replace(['_', '-'], " ").as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "ft" | "foot" | "feet" | "international foot" => Some(0.3048),
        "us ft" | "ftus" | "foot us" | "us survey foot" | "us survey feet" => Some(1200.0 / 3937.0),
        _ => None,
    }
}

fn read_window<T: Copy + GdalType>(band: &RasterBand, window: Window) -> Result<Vec<T>, GdalError> {
    let size = (window.cols, window.rows);
    Ok(band.read_as((window.col as isize, window.row as isize), size, size, None)?.into_shape_and_vec().1)
}

/// Puts `nan` wherever a value is not valid, or a mask holds zero.
fn blank<T: Copy>(values: &mut [T], is_valid: impl Fn(T) -> bool, mask: &[u8], nan: T) {
    for value in values.iter_mut() {
        *value = if is_valid(*value) { *value } else { nan };
    }
    for (value, &opacity) in values.iter_mut().zip(mask) {
        *value = if opacity == 0 { nan } else { *value };
    }
}
