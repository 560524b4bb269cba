//! The files of a run: which they are, whether they may be written, and writing them.

mod contents;
mod guards;
mod sidecar;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rasputin_mesh::{Counts, Encoding, Export, Format, MapCrs, cell_geometry};
use rasputin_staging::Staged;
use rasputin_vector::mesh_package;

use crate::ground::ground;
use crate::{Error, InvalidSetting, Mesh, WrittenFile};
pub(crate) use contents::{export, title_facts};
use guards::is_same_file;
pub(crate) use guards::{check_not_in_use, check_writable, failure, refusal};
use sidecar::shared_sidecar;
pub(crate) use sidecar::sidecar_of;

/// Where to write a mesh, and in which format.
#[derive(Clone, Debug)]
pub struct MeshFile {
    path: PathBuf,
    format: Format,
    /// The user did not choose this name, so what is there may be something they want to keep.
    implied: bool,
}

impl MeshFile {
    /// The suffix picks the format.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, InvalidSetting> {
        let path = path.into();
        let format = Format::of(&path).ok_or_else(|| {
            let suffixes: Vec<_> = Format::SUFFIXES.iter().map(|(suffix, _)| format!(".{suffix}")).collect();
            InvalidSetting::new(format!("the suffix picks the format, and must be one of {}", suffixes.join(" ")))
        })?;
        Ok(Self { path, format, implied: false })
    }

    /// A VTK file in the current folder, with the stem of the DEM's file or the name of its folder.
    pub fn named_after(dem: &Path) -> Self {
        // As in NETCDF:"FILE":VARIABLE.
        let dem = dem.to_str().and_then(|name| name.split('"').nth(1)).map_or(dem, Path::new);
        let last = rasputin_raster::short_name(dem).unwrap_or("mesh".into());
        let mut name = last.file_stem().filter(|_| !dem.is_dir()).unwrap_or(last.as_os_str()).to_owned();
        name.push(".vtk");
        Self { path: name.into(), format: Format::Vtk, implied: true }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub meshes: Vec<MeshFile>,
    pub encoding: Encoding,
    /// Gives mesh formats the geometric columns that tables always have.
    pub cell_geometry: bool,
    /// A PNG picture of the mesh.
    pub preview: Option<PathBuf>,
    pub record: Option<PathBuf>,
    /// A GeoTIFF of the conditioned DEM, if the mesh is made to drain.
    pub conditioned_dem: Option<PathBuf>,
    /// Lets an implied name, a GeoPackage or a NetCDF file replace a file that another program wrote.
    pub overwrite: bool,
}

impl Outputs {
    /// Fails if any file could not be written, or would take the place of something that must stay.
    pub(crate) fn check(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let others = self.record.iter().chain(&self.conditioned_dem).chain(&self.preview).cloned();
        check_writable(
            self.meshes.iter().flat_map(|file| [file.path.clone(), sidecar_of(&file.path)]).chain(others),
            inputs,
        )?;
        let is_foreign = |MeshFile { path, format, implied }: &&MeshFile| {
            let is_ours = || match format {
                Format::Gpkg => rasputin_vector::is_ours(path),
                _ => File::open(path).is_ok_and(|old| format.is_ours(old)),
            };
            (*implied || format.is_guarded()) && path.exists() && !is_ours()
        };
        match self.meshes.iter().filter(|_| !self.overwrite).find(is_foreign) {
            Some(file) => Err(refusal(&file.path, "rasputin did not write the file there; use --out or --overwrite")),
            None => Ok(()),
        }
    }

    /// Gives no file its name until all are complete. Returns their paths.
    pub(crate) fn write(&self, mesh: &mut Mesh, inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
        let stage = |path: PathBuf, write: &dyn Fn(&mut Staged) -> io::Result<()>| {
            let mut file = Staged::create(&path, self.record.is_some()).map_err(failure(&path))?;
            write(&mut file).map_err(failure(&path))?;
            Ok::<_, Error>((path, file))
        };
        for file in &self.meshes {
            file.format.check(Counts::of(&mesh.tin)).map_err(failure(&file.path))?;
        }
        let (mut staged, mut stale, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let has_geometry = |file: &MeshFile| self.cell_geometry || file.format.is_table();
        let geometry = match self.meshes.iter().find(|file| has_geometry(file)) {
            Some(file) => {
                let ground = ground(mesh).map_err(|cause| refusal(&file.path, &cause.to_string()))?;
                cell_geometry(&mesh.tin, &ground)
            }
            None => Vec::new(),
        };
        let facts = title_facts(mesh);
        for file in &self.meshes {
            let bare = if file.format.is_table() { Export::table(&mesh.tin) } else { Export::new(&mesh.tin) };
            let geometry = if has_geometry(file) { &geometry[..] } else { &[] };
            let export = export(mesh, Export { encoding: self.encoding, ..bare }, &facts, geometry);
            staged.push(stage(file.path.clone(), &|out| match file.format {
                Format::Gpkg => mesh_package::write(out.path(), &export, mesh.crs.as_ref()).and_then(|()| out.rehash()),
                format => format.write(out, &export),
            })?);
            let lacks = file.format.left_out(&export).into_iter();
            notes.extend(lacks.map(|what| format!("{} has no place for {what}", file.path.display())));

            let (own, crs) =
                (sidecar_of(&file.path), export.crs.filter(|crs| file.format.needs_sidecar(crs.code.is_some())));
            let sidecar = self.sidecar(file, crs, inputs, &mut notes);
            if let Some((path, crs)) = sidecar.as_ref().zip(crs)
                && staged.iter().all(|(other, _)| other != path)
            {
                staged.push(stage(path.clone(), &|out| writeln!(out, "{}", crs.wkt))?);
            }
            stale.extend(Some(own).filter(|own| own.exists() && sidecar.as_ref() != Some(own)));
        }
        mesh.file_notes = notes;
        if let Some(path) = &self.preview {
            staged.push(stage(path.clone(), &|out| crate::preview::write(out, mesh))?);
        }
        if let Some((path, dem)) = self.conditioned_dem.as_ref().zip(mesh.conditioned.as_ref()) {
            staged.push(stage(path.clone(), &|out| dem.write_geotiff(out))?);
        }
        if let Some(path) = &self.record {
            let digests = staged.iter().filter_map(|(path, file)| {
                Some(WrittenFile { file: path.file_name()?.to_string_lossy().into(), sha256: file.sha256()? })
            });
            mesh.record.outputs = digests.collect();
            staged.push(stage(path.clone(), &|out| writeln!(out, "{}", serde_json::to_string_pretty(&mesh.record)?))?);
        }
        let (written, files): (_, Vec<_>) = staged.into_iter().unzip();
        rasputin_staging::commit(files).map_err(|(path, cause)| Error::Write { path, cause })?;
        // The sidecar of an earlier mesh would give the new one the wrong CRS.
        stale.iter().try_for_each(|sidecar| fs::remove_file(sidecar).map_err(failure(sidecar)))?;
        Ok(written)
    }

    /// Where `crs` goes, if anywhere.
    fn sidecar(
        &self,
        file: &MeshFile,
        crs: Option<MapCrs>,
        inputs: &[PathBuf],
        notes: &mut Vec<String>,
    ) -> Option<PathBuf> {
        let (own, usual) = (sidecar_of(&file.path), file.path.with_extension("prj"));
        if !file.format.shares_sidecar() {
            return crs.map(|_| own);
        }
        let Some(crs) = crs else {
            let (mesh, old) = (file.path.display(), usual.display());
            notes.extend(usual.exists().then(|| format!("{mesh} has no CRS, but readers may take that of {old}")));
            return None;
        };
        let is_input = inputs.iter().any(|input| is_same_file(input, &usual));
        let is_replaced = |other: &Path| self.meshes.iter().any(|file| is_same_file(&file.path, other));
        if let Some(shared) = shared_sidecar(&file.path, is_replaced).filter(|_| !is_input) {
            return Some(shared);
        }
        if fs::read_to_string(&usual).is_ok_and(|old| old.trim() == crs.wkt) {
            return None;
        }
        notes.push(format!(
            "{} is left to another dataset, so the mesh's CRS is in {}",
            usual.display(),
            own.display()
        ));
        Some(own)
    }
}
