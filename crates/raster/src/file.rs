//! Heights from any raster that GDAL opens.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use gdal::errors::GdalError;
use gdal::{Dataset, DatasetOptions, GdalOpenFlags, Metadata};

use crate::locate::{has_suffix, is_remote};
use crate::spool::{Spool, is_sequential};
use crate::window::spanning;
use crate::{Declared, Header, HeightSource, Heights, ReadError, Shape, Window, ffi, sentinel, text, truncation};

/// What a variable of heights is called in a file that holds several.
const HEIGHT_NAMES: [&str; 10] =
    ["altitude", "dem", "dtm", "elev", "elevation", "height", "orog", "topo", "topography", "z"];
const NODES_PER_SPOOLED_PIECE: usize = 1 << 18;

/// One band of a raster.
#[derive(Debug)]
pub struct RasterFile {
    pub path: PathBuf,
    /// GDAL's name for the variable that was picked from a file with several.
    pub subdataset: Option<PathBuf>,
    pub header: Header,
    /// A dataset serves one thread at a time, so there are as many as there have been readers at once.
    idle: Mutex<Vec<Dataset>>,
    /// For a sequential format; filled by the first read.
    spool: Option<Mutex<Arc<LazySpool>>>,
    is_twin: bool,
}

type LazySpool = OnceLock<Result<Spool, String>>;

impl RasterFile {
    pub fn open(path: &Path, declared: &Declared) -> Result<Self, ReadError> {
        let failure = |cause| read_error(path, cause);
        let mut dataset = open_dataset(path, GdalOpenFlags::GDAL_OF_RASTER).map_err(|error| {
            let holds_vectors = || path.is_file() && open_dataset(path, GdalOpenFlags::GDAL_OF_VECTOR).is_ok();
            let wrong_kind = || holds_vectors().then(|| "it holds vector data, and a raster is needed".into());
            let Some(why) = text::why_no_grid(path).or_else(wrong_kind) else { return error };
            failure(format!("{why} ({})", error.cause))
        })?;
        let subdataset = pick_subdataset(&dataset).map_err(failure)?;
        if let Some(name) = &subdataset {
            dataset = open_dataset(name, GdalOpenFlags::GDAL_OF_RASTER)?;
        }
        let header = Header::of(&dataset, declared).map_err(failure)?;
        truncation::check(&dataset, &header).map_err(failure)?;
        let spool = is_sequential(path, &dataset, &header).then(Mutex::default);
        Ok(Self { path: path.into(), subdataset, header, idle: Mutex::new(vec![dataset]), spool, is_twin: false })
    }

    /// The same header for a file with no sidecar that lies `shift` away. None unless the grid is north-up.
    pub(crate) fn twin(&self, path: &Path, [east, north]: [f64; 2]) -> Option<Self> {
        let (mut header, spool) = (self.header.clone(), self.spool.as_ref().map(|_| Mutex::default()));
        let [x, y] = header.geometry.origin;
        (header.geometry.origin, header.files) = ([x + east, y + north], vec![path.into()]);
        let is_plain = header.geometry.axes.is_none() && self.header.files.len() == 1;
        is_plain.then(|| Self {
            path: path.into(),
            subdataset: None,
            header,
            idle: Mutex::default(),
            spool,
            is_twin: true,
        })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Dataset>> {
        self.idle.lock().expect("no panic under this lock")
    }

    fn take_dataset(&self) -> Result<Dataset, String> {
        let (idle, name) = (self.idle().pop(), self.subdataset.as_ref().unwrap_or(&self.path));
        // A list of siblings keeps GDAL from listing the folder.
        let alone =
            DatasetOptions { allowed_drivers: Some(&["GTiff"]), sibling_files: Some(&[""]), ..Default::default() };
        match idle {
            Some(dataset) => Ok(dataset),
            None if self.is_twin => Dataset::open_ex(name, alone).map_err(ffi::cause),
            None => open_dataset(name, GdalOpenFlags::GDAL_OF_RASTER).map_err(|error| error.cause),
        }
    }

    /// The values in a window of the file's own rows and columns.
    fn stored(&self, window: Window) -> Result<Heights, String> {
        if let Some(spool) = &self.spool {
            let spool = spool.lock().expect("no panic under this lock").clone();
            return spool.get_or_init(|| self.decode_all()).as_ref()?.read(window);
        }
        let mut dataset = self.take_dataset()?;
        let stored = self.header.decode(&dataset, window).map_err(|error| match is_remote(&self.path) {
            true => format!("the connection failed, or the file is damaged ({})", ffi::cause(error).trim_end()),
            false => damaged(error),
        })?;
        // GDAL would otherwise keep every decoded block, up to a twentieth of the machine's memory.
        dataset.flush_cache().map_err(damaged)?;
        self.idle().push(dataset);
        Ok(stored)
    }

    fn decode_all(&self) -> Result<Spool, String> {
        let (mut dataset, header) = (self.take_dataset()?, &self.header);
        match dataset.driver().short_name().as_str() {
            "AAIGrid" if !header.masked => return text::spool_ascii_grid(&self.path, header),
            "XYZ" => text::check_xyz(header.files.first().unwrap_or(&self.path), header)?,
            _ => {}
        }
        let (mut spool, Shape { rows, cols }) = (Spool::new(header), header.geometry.shape);
        let step = NODES_PER_SPOOLED_PIECE.div_ceil(cols);
        let block_rows = step.next_multiple_of(header.block.rows);
        for first in (0..rows).step_by(block_rows) {
            let end = rows.min(first + block_rows);
            for row in (first..end).step_by(step) {
                let window = Window { row, col: 0, rows: step.min(end - row), cols };
                spool.append(&header.decode(&dataset, window).map_err(damaged)?)?;
            }
            dataset.flush_cache().map_err(damaged)?;
        }
        Ok(spool)
    }

    fn heights(&self, window: Window) -> Result<Heights, String> {
        let window = self.header.in_file(window);
        let stored = self.stored(window)?;
        match sentinel::find(&stored, window, self.shape(), |around| self.stored(around))? {
            Some(value) => Err(format!(
                "it holds {value} far below its other heights, and does not declare it NoData; add --nodata {value}"
            )),
            None => Ok(self.header.to_heights(stored, window.cols)),
        }
    }
}

impl HeightSource for RasterFile {
    fn shape(&self) -> Shape {
        self.header.geometry.shape
    }

    fn read_unit(&self) -> Shape {
        match self.spool {
            Some(_) => Shape { rows: 1, ..self.shape() },
            // Its blocks say nothing of those of its sources.
            None if has_suffix(&self.path, "vrt") => spanning(Shape { rows: 256, cols: 256 }, self.shape()),
            None => self.header.block,
        }
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        self.heights(window).map_err(|cause| read_error(&self.path, cause))
    }

    fn close(&self) {
        self.idle().clear();
        if let Some(spool) = &self.spool {
            *spool.lock().expect("no panic under this lock") = Arc::default();
        }
    }
}

fn read_error(path: &Path, cause: String) -> ReadError {
    ReadError { name: path.display().to_string(), cause }
}

fn damaged(error: GdalError) -> String {
    format!("the file is truncated or damaged ({})", ffi::cause(error).trim_end())
}

/// `kind` says whether rasters or vectors are wanted.
pub fn open_dataset(path: &Path, kind: GdalOpenFlags) -> Result<Dataset, ReadError> {
    let open_flags = kind | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
    Dataset::open_ex(path, DatasetOptions { open_flags, ..Default::default() }).map_err(|error| {
        let is_empty = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        let cause = if is_empty { "the file is empty".into() } else { ffi::cause(error) };
        read_error(path, cause.trim_start_matches(&format!("{}: ", path.display())).into())
    })
}

/// In a file with no band of its own, the one variable that is named as heights.
fn pick_subdataset(dataset: &Dataset) -> Result<Option<PathBuf>, String> {
    if dataset.raster_count() > 0 {
        return Ok(None);
    }
    let items = dataset.metadata_domain("SUBDATASETS").unwrap_or_default();
    let names: Vec<_> = items.iter().filter_map(|item| Some(item.split_once("_NAME=")?.1)).collect();
    let is_heights = |name: &&&str| {
        name.rsplit([':', '/']).next().is_some_and(|variable| HEIGHT_NAMES.contains(&variable.to_lowercase().as_str()))
    };
    match (&names[..], &names.iter().filter(is_heights).collect::<Vec<_>>()[..]) {
        ([], _) => Ok(None),
        ([only], _) | (_, &[only]) => Ok(Some(only.into())),
        _ => Err(format!("it holds several grids; give one to --dem:\n  '{}'", names.join("'\n  '"))),
    }
}
