//! Judges a POG, a subpog, a tile or a tile set by each criterion of the specification. It changes no file.

mod declared;
mod frame;
mod layout;
mod overviews;
mod report;
mod statistics;
mod subject;
mod tiff;
mod tile_set;

use std::fs::{self, File};
use std::path::Path;

use rasputin_raster::ReadError;

pub use layout::check_layout;
pub use report::{Criterion, Kind, Outcome, Report};

use subject::Subject;
pub(crate) use tiff::Tiff;

/// Tiles read from each level that is too large to read whole.
const SAMPLES: usize = 8;
/// A level of no more distinct tiles than this is always read whole.
const FEW_TILES: usize = 64;
/// A tile is decoded whole, so a larger one is not read.
const LARGEST_TILE: usize = 4096 * 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Check {
    /// Recompute every overview cell and the statistics, however large the file.
    pub full: bool,
    /// What it must be. Otherwise its extent decides.
    pub kind: Option<Kind>,
}

/// How many tiles of a level may be read.
#[derive(Clone, Copy)]
struct Effort(usize);

impl Effort {
    fn allows(self, tiles: usize) -> bool {
        tiles <= self.0
    }
}

impl Check {
    /// A tile set is given by its VRT or its folder. Only a path that cannot be opened is an error.
    pub fn run(self, path: &Path) -> Result<Report, ReadError> {
        let failure = |cause| ReadError { name: path.display().to_string(), cause };
        let index = crate::tiles::index_of(path).map_err(failure)?;
        match index {
            Some(index) => fs::read(&index).map(|xml| tile_set::check(&index, &xml, self)),
            None => File::open(path).map(|file| check_file(path, file, self.kind, self.effort(1)).0),
        }
        .map_err(|error| failure(error.to_string()))
    }

    fn effort(self, files: usize) -> Effort {
        Effort(if self.full { usize::MAX } else { (FEW_TILES / files.max(1)).max(SAMPLES) })
    }
}

/// Also returns what the tiles of a set must have in common.
fn check_file(path: &Path, file: File, asked: Option<Kind>, effort: Effort) -> (Report, Option<tile_set::Traits>) {
    let unread = |criteria| (Report { kind: None, rung: None, criteria }, None);
    let tiff = match Tiff::read(&file) {
        Ok(tiff) => tiff,
        Err(cause) => return unread(vec![Criterion::new("tiff", Err(cause))]),
    };
    let mut layout = layout::criteria(&tiff, &file);
    let subject = match Subject::new(path, tiff) {
        Ok(subject) => subject,
        Err(cause) => {
            layout.push(Criterion::new("geotiff", Err(cause)));
            return unread(layout);
        }
    };
    let (rung, frame, class) = (frame::rung(subject.transform), subject.frame(), subject.class());
    let extent = rung.is_ok().then(|| frame.clone()?.extent_as(asked));
    let (frame, known) = (frame.ok(), class.clone().ok());
    let levels = frame.map(|frame| frame.levels(&subject.tiff.levels()));
    let companions = frame.map(|_| subject.companions());

    let is_readable = subject.tiff.images.iter().all(|image| image.tile.rows * image.tile.cols <= LARGEST_TILE);
    let too_large = || format!("its tiles are too large to read, with over {LARGEST_TILE} cells");
    let survey = known.map(|class| if is_readable { subject.survey(class, effort) } else { Err(too_large()) });
    let surveyed = known.zip(survey);
    let has_chain = is_readable && matches!((&levels, &companions), (Some(Ok(_)), Some(Ok(_))));
    let overviews = frame.zip(known).filter(|_| has_chain).map(|(frame, class)| {
        let is_integer = subject.header.data_type.is_integer();
        let check = if is_integer { overviews::check::<i64> } else { overviews::check::<f64> };
        check(&subject, frame, class, effort)
    });

    let mut criteria = vec![
        Criterion::new("crs", subject.crs.clone()),
        Criterion::new("registration", subject.registration()),
        Criterion::new("rung", rung.clone().map(|rung| rung.to_string())),
        Criterion::if_judged("extent", extent),
        Criterion::if_judged("name", frame.map(|frame| frame.name(path))),
        Criterion::new("class", class.map(|class| class.to_string())),
        Criterion::if_judged("companions", companions),
        Criterion::if_judged("data-type", known.map(|class| subject.data_type(class))),
        Criterion::new("nodata-value", subject.nodata()),
        Criterion::if_judged("nodata-cells", surveyed.clone().map(|(class, all)| subject.nodata_cells(class, all?))),
        Criterion::if_judged("overview-levels", levels),
        Criterion::if_judged("overview-values", overviews),
        Criterion::if_judged("statistics", surveyed.map(|(class, all)| subject.statistics(class, all?))),
        Criterion::new("sidecars", subject.sidecars()),
    ];
    criteria.append(&mut layout);
    let report = Report { kind: frame.map(|frame| frame.kind()), rung: rung.ok(), criteria };
    (report, known.map(|class| tile_set::Traits::of(&subject, class)))
}
