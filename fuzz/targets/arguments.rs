//! Any text as the value of a flag. A CRS is left out: GDAL parses it, and may take it for an address to fetch.
#![no_main]

use rasputin::{Attribute, DomainSource, FeatureSource, Instructions, Rung, Source};
use rasputin_pog::{Class, Kind};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(Source::from(text).to_string(), text);
    _ = (text.parse::<DomainSource>(), text.parse::<FeatureSource>(), text.parse::<Attribute>());
    _ = (text.parse::<Class>(), text.parse::<Kind>(), text.parse::<Instructions>());
    if let Ok(rung) = text.parse::<Rung>() {
        assert_eq!(rung.to_string().parse(), Ok(rung));
    }
});
