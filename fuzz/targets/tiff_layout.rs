//! Any bytes through the check of a TIFF's layout.
#![no_main]

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assert!(!rasputin_pog::check_layout(Cursor::new(bytes)).is_empty()));
