//! Leaves no unfinished file when the run is stopped.

use std::io;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub fn clean_up_when_stopped() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        // A write past the limit on file size then fails as on a full disk.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            rasputin_staging::discard_all_then(|| emulate_default_handler(signal).ok());
        }
    })?;
    Ok(())
}
