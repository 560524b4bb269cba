//! Passes on GDAL's warnings, which may be the only sign that a file's CRS or NoData could not be read.

use std::collections::HashSet;
use std::io::{self, Write};

use gdal::errors::CplErrType;

/// Every thread opens the file and meets the same warnings. Errors are left out: they come back through the calls.
pub fn print_each_once() {
    let mut seen = HashSet::new();
    gdal::config::set_error_handler(move |level, _, message| {
        if level == CplErrType::Warning && seen.insert(message.to_owned()) {
            let _ = writeln!(io::stderr(), "warning: {message}");
        }
    });
}
