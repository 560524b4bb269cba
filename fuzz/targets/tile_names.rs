//! Any text as the name of a tile.
#![no_main]

use std::path::Path;

use rasputin_pog::TileName;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let stem = TileName::stem_of(Path::new(text));
    let Some(name) = TileName::of(Path::new(text)) else { return };
    assert_eq!(stem, name.stem);
    assert_eq!(TileName::of(Path::new(&name.to_string())).as_ref(), Some(&name));
    if let Some(cells) = name.rung.cells_in(name.place) {
        assert_eq!(name.rung.degree_box(cells), Some(name.place));
        if cells.shared_with(name.rung.globe()) == Some(cells) {
            assert_eq!(name.rung.snap_box(name.rung.bounds(cells)), Ok(cells));
        }
    }
});
