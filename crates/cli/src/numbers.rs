//! The numbers of flags, as people type them: bare, or with a metric unit.

use std::num::NonZeroUsize;

use anyhow::{Result, anyhow, ensure};
use rasputin::{Area, Distance, MinAngle, Tolerance};

/// Each with its power of ten.
type Units = &'static [(&'static str, i32)];

const LENGTHS: Units = &[("m", 0), ("km", 3), ("cm", -2), ("mm", -3)];
const AREAS: Units = &[("m2", 0), ("m²", 0), ("ha", 4), ("km2", 6), ("km²", 6)];
const ANGLES: Units = &[("°", 0), ("deg", 0)];

/// In the unit whose power is 0. A bare number has the power `bare`. `wanted` names it for the message.
fn quantity(text: &str, units: Units, bare: i32, wanted: &str) -> Result<f64> {
    let with_unit = |&(unit, power): &(&str, i32)| Some((text.strip_suffix(unit)?.trim().parse::<f64>().ok()?, power));
    let found = text.parse().ok().map(|number| (number, bare)).or_else(|| units.iter().find_map(with_unit));
    // 1,500 may be either of two numbers, so a comma is never guessed at.
    let advice = if text.contains(',') { ", with a decimal point and no comma" } else { "" };
    let (number, power) = found.ok_or_else(|| anyhow!("give {wanted}{advice}"))?;
    let scale = f64::from(10_i32.pow(power.unsigned_abs()));
    Ok(if power < 0 { number / scale } else { number * scale })
}

fn metres(text: &str) -> Result<f64> {
    quantity(text, LENGTHS, 0, "a length such as 2.5 (metres), 50cm or 1km")
}

pub fn tolerance(text: &str) -> Result<Tolerance> {
    Ok(Tolerance::new(metres(text)?)?)
}

pub fn distance(text: &str) -> Result<Distance> {
    Ok(Distance::new(metres(text)?)?)
}

pub fn min_angle(text: &str) -> Result<MinAngle> {
    Ok(MinAngle::new(quantity(text, ANGLES, 0, "a number of degrees")?)?)
}

pub fn area(text: &str) -> Result<Area> {
    Ok(Area::new(quantity(text, AREAS, 0, "an area such as 5000 (m²), 20ha or 1km2")?)?)
}

pub fn contributing_area(text: &str) -> Result<Area> {
    ensure!(
        text.parse::<f64>().is_ok() || !std::path::Path::new(text).exists(),
        "this flag derives rivers from the DEM; for mapped ones, use --features river={text}"
    );
    let area = quantity(text, AREAS, 6, "an area such as 0.5 (km²) or 50ha")?;
    Area::new(area).map_err(|_| anyhow!("the area must be over 0 km², and finite"))
}

pub fn coordinate(text: &str) -> Result<f64> {
    let number = quantity(text, &[], 0, "each coordinate as a plain number")?;
    ensure!(number.is_finite(), "it must be finite");
    Ok(number)
}

pub fn whole(text: &str) -> Result<NonZeroUsize> {
    text.parse().map_err(|_| anyhow!("give a whole number from 1 up, in digits alone"))
}
