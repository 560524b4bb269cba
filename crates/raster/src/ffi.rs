//! The calls that the `gdal` crate does not wrap, and its errors in plain words.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io;
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null, null_mut};

use gdal::Dataset;
use gdal::errors::GdalError;
use gdal::raster::{GdalDataType, RasterBand};
use gdal::spatial_ref::SpatialRef;

/// PROJ's confidence in a match of both name and definition. Weaker ones can differ in datum or axes.
const SURE_MATCH: i32 = 90;

/// GDAL's own message, without the wrapper's error codes.
pub(crate) fn cause(error: GdalError) -> String {
    match error {
        GdalError::CplError { msg, .. }
        | GdalError::NullPointer { msg, .. }
        | GdalError::InvalidCoordinateRange { msg: Some(msg), .. } => msg,
        other => other.to_string(),
    }
}

/// Every file that the dataset is read from, sidecars included.
pub fn files_of(dataset: &Dataset) -> Vec<PathBuf> {
    // SAFETY: the dataset is open. The list is ours to free, and both CSL calls accept the null of an empty one.
    unsafe {
        let list = gdal_sys::GDALGetFileList(dataset.c_dataset());
        let names = (0..gdal_sys::CSLCount(list) as usize).map(|index| CStr::from_ptr(*list.add(index)));
        let paths = names.map(|name| name.to_string_lossy().into_owned().into()).collect();
        gdal_sys::CSLDestroy(list);
        paths
    }
}

/// The length of a file that GDAL reaches, such as a remote one, and the second in which it was last changed.
pub fn virtual_stat(path: &Path) -> io::Result<(u64, i64)> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: all zeros are a valid `stat`, which on a 64-bit system is what GDAL fills in. The name outlives the call.
    let (failed, found) = unsafe {
        let mut found: libc::stat = std::mem::zeroed();
        (gdal_sys::VSIStatL(name.as_ptr(), (&raw mut found).cast()), found)
    };
    (failed == 0).then_some((found.st_size as u64, found.st_mtime)).ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// Leaves only the horizontal part of a compound or three-dimensional CRS.
pub(crate) fn drop_vertical_axis(crs: &mut SpatialRef) {
    // SAFETY: the handle is live and borrowed exclusively; a null name keeps the present one.
    unsafe { gdal_sys::OSRDemoteTo2D(crs.to_c_hsrs(), null()) };
}

/// The entry of PROJ's database that is defined as `crs` is.
pub(crate) fn registered_twin(crs: &SpatialRef) -> Option<SpatialRef> {
    let (mut count, mut confidences) = (0, null_mut());
    // SAFETY: both arrays hold `count` items, best first, and are ours to free. `from_c_obj` makes its own copy.
    let (twin, confidence) = unsafe {
        let matches = gdal_sys::OSRFindMatches(crs.to_c_hsrs(), null_mut(), &mut count, &mut confidences);
        let best = (count > 0).then(|| (SpatialRef::from_c_obj(*matches), *confidences));
        gdal_sys::OSRFreeSRSArray(matches);
        gdal_sys::VSIFree(confidences.cast());
        best?
    };
    twin.ok().filter(|twin| confidence >= SURE_MATCH || twin == crs)
}

/// None for a band of complex numbers. Types that the wrapper does not know are read as doubles.
pub(crate) fn real_type(band: &RasterBand) -> Option<GdalDataType> {
    // SAFETY: the band is live, and both calls only read.
    let (code, is_complex) = unsafe {
        let code = gdal_sys::GDALGetRasterDataType(band.c_rasterband());
        (code, gdal_sys::GDALDataTypeIsComplex(code) != 0)
    };
    (!is_complex).then(|| code.try_into().unwrap_or(GdalDataType::Float64))
}

pub(crate) fn set_unit_to_metres(band: &mut RasterBand) {
    // SAFETY: the handle is valid while `band` lives, and GDAL copies the string.
    unsafe { gdal_sys::GDALSetRasterUnitType(band.c_rasterband(), c"metre".as_ptr()) };
}

/// The bytes of a file by any name that GDAL takes, such as one inside a zip.
pub(crate) struct VirtualFile(NonNull<gdal_sys::VSILFILE>);

impl VirtualFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let name = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: both strings end in a null and outlive the call.
        let handle = unsafe { gdal_sys::VSIFOpenL(name.as_ptr(), c"rb".as_ptr()) };
        NonNull::new(handle).map(Self).ok_or_else(io::Error::last_os_error)
    }

    pub fn length(self) -> u64 {
        const SEEK_END: i32 = 2;
        // SAFETY: the handle is open until `self` is dropped.
        unsafe {
            gdal_sys::VSIFSeekL(self.0.as_ptr(), 0, SEEK_END);
            gdal_sys::VSIFTellL(self.0.as_ptr())
        }
    }
}

impl io::Read for VirtualFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the handle is open, and GDAL writes at most `buffer.len()` bytes.
        Ok(unsafe { gdal_sys::VSIFReadL(buffer.as_mut_ptr().cast(), 1, buffer.len(), self.0.as_ptr()) })
    }
}

impl Drop for VirtualFile {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { gdal_sys::VSIFCloseL(self.0.as_ptr()) };
    }
}
