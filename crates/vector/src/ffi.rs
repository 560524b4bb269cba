//! The calls that the `gdal` crate does not wrap.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use gdal::vector::{Feature, Geometry, LayerAccess};
use gdal_sys::CPLErr;

use crate::Point;

/// The failure that GDAL last reported on this thread, once. A driver that fails just ends the layer, or gives a
/// feature with no geometry, so there is no other sign.
pub(crate) fn take_failure() -> Option<String> {
    // SAFETY: the message is never null, and is copied before the next call.
    unsafe {
        (gdal_sys::CPLGetLastErrorType() >= CPLErr::CE_Failure).then(|| {
            let message = CStr::from_ptr(gdal_sys::CPLGetLastErrorMsg()).to_string_lossy().into_owned();
            gdal_sys::CPLErrorReset();
            message
        })
    }
}

/// Spares the driver the decoding of these fields.
pub(crate) fn ignore_fields(layer: &mut impl LayerAccess, names: impl Iterator<Item = String>) {
    let names: Vec<_> = names.filter_map(|name| CString::new(name).ok()).collect();
    let mut list: Vec<_> = names.iter().map(|name| name.as_ptr()).chain([null()]).collect();
    // SAFETY: the layer is live, and the list ends in null and outlives the call, which keeps no pointer.
    unsafe { gdal_sys::OGR_L_SetIgnoredFields(layer.c_layer(), list.as_mut_ptr()) };
}

/// The layer's features from the start. The crate's own iterator counts them first, which can take a second pass.
pub(crate) fn features(layer: &mut impl LayerAccess) -> impl Iterator<Item = Feature<'_>> {
    layer.reset_feature_reading();
    let layer = &*layer;
    // SAFETY: the layer stays borrowed, and each feature is ours to wrap and free.
    std::iter::from_fn(move || unsafe {
        let feature = gdal_sys::OGR_L_GetNextFeature(layer.c_layer());
        (!feature.is_null()).then(|| Feature::from_c_feature(layer.defn(), feature))
    })
}

/// The crate's own call wraps a null pointer where there is no geometry.
pub(crate) fn geometry<'a>(feature: &'a Feature) -> Option<&'a Geometry> {
    // SAFETY: the feature is live, and the pointer is only compared.
    feature.geometry().filter(|_| unsafe { !gdal_sys::OGR_F_GetGeometryRef(feature.c_feature()).is_null() })
}

/// x and y of a line string or a ring, in one call.
pub(crate) fn points(line: &Geometry) -> Vec<Point> {
    let mut points = vec![[0.0; 2]; line.point_count()];
    let (xs, stride) = (points.as_mut_ptr().cast::<f64>(), size_of::<Point>() as i32);
    if !points.is_empty() {
        // SAFETY: GDAL writes as many points as it has just counted, and both buffers step through `points`.
        unsafe {
            gdal_sys::OGR_G_GetPoints(line.c_geometry(), xs.cast(), stride, xs.add(1).cast(), stride, null_mut(), 0)
        };
    }
    points
}

/// Shows `visit` the geometry with each arc as chords, which turn by at most `step_deg`.
pub(crate) fn with_chords(curved: &Geometry, step_deg: f64, visit: impl FnOnce(&Geometry)) {
    // SAFETY: the copy is ours. The wrapper does not own it and is not used after it is freed.
    unsafe {
        let copy = gdal_sys::OGR_G_GetLinearGeometry(curved.c_geometry(), step_deg, null_mut());
        if !copy.is_null() {
            let wrapper = Geometry::lazy_feature_geometry();
            wrapper.set_c_geometry(copy);
            visit(&wrapper);
            gdal_sys::OGR_G_DestroyGeometry(copy);
        }
    }
}
