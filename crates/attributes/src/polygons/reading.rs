//! Reads the polygons at the DEM, and mends them into areas that do not overlap.

use std::collections::{BTreeMap, BTreeSet};

use rasputin_noding::{Cover, Feature, MAX_COORDINATE, Role, arrange};
use rasputin_pog::Class;
use rasputin_vector::{Contents, Extent, Layer, Point, Shape, between, could_be_in};
use rayon::prelude::*;

use super::tree::{Piece, Tree};
use super::{Polygons, Unit};
use crate::globe::Globe;
use crate::opened::{Frame, Opened, Values};
use crate::tally::NO_CLASS;
use crate::{Attribute, Region};

/// In this many steps to a turn, Simpson's rule follows the globe's density to ten digits.
const STEPS_PER_TURN: f64 = 360.0;
/// Doubles hold every whole number of this many digits.
const MOST_DIGITS: usize = 15;

impl Polygons {
    pub fn open(asked: &Attribute, region: Region) -> Result<Opened, String> {
        let layer = Layer::open(&asked.source).map_err(|error| error.cause)?;
        let (mut class, class_from) = match (&asked.source.field, asked.class) {
            (None, None) => (None, "no field"),
            (None, Some(class)) => {
                return Err(format!("name a field with FILE#FIELD, or leave out :{class} for the covered share"));
            }
            (Some(_), Some(class)) => (Some(class), "given"),
            (Some(_), None) => (Some(Class::guess(!layer.has_real_field())), "guessed"),
        };
        let (files, has_types) = (layer.files.clone(), layer.has_types);
        let (frame, Contents { mut shapes, mut values, .. }) = read(layer, region, class.is_some())?;
        let is_decimal = |text: &String| text.contains(['.', ',']) && number(&text.replace(',', ".")).is_ok();
        if class_from == "guessed" && !has_types && values.iter().flatten().any(is_decimal) {
            class = Some(Class::Covariate);
        }
        if class.is_none() {
            values.fill(Some(String::new()));
        }
        shapes.retain(|shape| values[shape.feature].is_some());
        let text = |shape: &Shape| values[shape.feature].as_deref().unwrap_or_default();

        // One unit for each distinct value.
        let distinct: BTreeSet<_> = shapes.iter().map(text).collect();
        let whole = |text: &str| {
            text.parse()
                .ok()
                .filter(|own: &i64| own.to_string() == text && text.len() <= MOST_DIGITS && *own != NO_CLASS)
        };
        let is_text =
            matches!(class, Some(Class::Categorical { .. })) && !distinct.iter().all(|text| whole(text).is_some());
        let unit = |(index, &text): (usize, &&str)| match class {
            None | Some(Class::Extensive) => Ok(Unit::Plain),
            Some(Class::Categorical { .. }) => {
                Ok(Unit::Class(whole(text).filter(|_| !is_text).unwrap_or(index as i64)))
            }
            Some(Class::Intensive(_) | Class::Covariate) => number(text).map(Unit::Value),
        };
        let mut units = distinct.iter().enumerate().map(unit).collect::<Result<Vec<_>, _>>()?;
        let numbers: BTreeMap<_, _> = distinct.iter().copied().zip(0..).collect();
        let mut pieces = borders(&shapes, |shape| numbers[text(shape)])?;

        // Amounts are shared out feature by feature, so that none is lost where they overlap.
        let globe = Globe::of(frame.crs.as_ref());
        if class == Some(Class::Extensive) {
            let features: Vec<_> = shapes.chunk_by(|a, b| a.feature == b.feature).collect();
            let spread = |(index, parts): (usize, &&[Shape])| {
                let pieces = borders(parts, |_| (units.len() + index) as u32)?;
                let (amount, area) = (number(text(&parts[0]))?, area_of(&pieces, globe));
                Ok((Unit::Density(if area > 0.0 { amount / area } else { 0.0 }), pieces))
            };
            for outcome in features.par_iter().enumerate().map(spread).collect::<Vec<Result<_, String>>>() {
                let (unit, own) = outcome?;
                units.push(unit);
                pieces.extend(own);
            }
        }
        let label = |&text: &&str| (text.to_owned(), format!("{}_{text}", asked.name));
        let labels = is_text.then(|| distinct.iter().map(label).collect());
        let values = Values::Polygons(Self { tree: Tree::new(pieces), units, globe });
        Ok(Opened { asked: asked.clone(), class, class_from, frame, labels, files, values, expected: Vec::new() })
    }
}

/// The polygons of the features that reach the region, each whole, and the values by feature.
fn read(layer: Layer, region: Region, needs_some: bool) -> Result<(Frame, Contents), String> {
    let claimed = layer.crs.clone();
    let frame_for = |points: &[Point]| Frame::new(claimed.as_ref().filter(|crs| could_be_in(crs, points)), region);
    let (stated, mut window) = (layer.extent_if_large(), None);
    if let Some(extent) = stated {
        let frame = frame_for(&[extent.min, extent.max])?;
        let corners: Vec<_> = frame.windows_on(extent).flat_map(|window| [window.min, window.max]).collect();
        window = Some(if corners.is_empty() { Extent { max: extent.min, ..extent } } else { Extent::around(&corners) });
    }
    let Contents { mut shapes, values, skipped, points, .. } = layer.read(window).map_err(|error| error.cause)?;
    let has_figures = !shapes.is_empty() || !points.is_empty();
    shapes.retain(|shape| shape.is_polygon);
    if shapes.is_empty() && (has_figures || (needs_some && skipped == 0)) {
        return Err("it holds no polygon".into());
    }
    let firsts = || shapes.iter().map(|shape| shape.paths[0][0]).collect();
    let frame = frame_for(&stated.map_or_else(firsts, |extent| vec![extent.min, extent.max]))?;
    let extent = stated.unwrap_or_else(|| extent_of(&shapes));
    let mut is_near = vec![false; values.len()];
    shapes.iter().for_each(|shape| is_near[shape.feature] |= frame.windows_on(shape.extent()).next().is_some());
    shapes.retain(|shape| is_near[shape.feature]);
    // A catchment may well have no glacier.
    if shapes.is_empty() && needs_some {
        return Err(frame.no_overlap(extent));
    }
    Ok((frame, Contents { shapes, values, ..Contents::default() }))
}

fn extent_of(shapes: &[Shape]) -> Extent {
    Extent::around(shapes.iter().flat_map(|shape| &shape.paths).flatten())
}

fn number(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    let advice = "write decimals with a point and leave missing values empty, or for classes give NAME:categorical=...";
    number.ok_or_else(|| format!("its field holds \"{text}\", which is no number; {advice}"))
}

/// Where polygons overlap, the smallest counts.
fn borders(shapes: &[Shape], unit: impl Fn(&Shape) -> u32) -> Result<Vec<Piece>, String> {
    if shapes.is_empty() {
        return Ok(Vec::new());
    }
    // With a power of two as the step, round coordinates stay as they are.
    let extent = extent_of(shapes);
    let step = (extent.size()[0].max(extent.size()[1]) / MAX_COORDINATE as f64).log2().ceil().exp2();
    let origin = between(extent.min, extent.max, 0.5).map(|middle| (middle / step).round() * step);
    let snap = |point: &Point| [0, 1].map(|axis| ((point[axis] - origin[axis]) / step).round() as i64);
    let feature = |shape: &Shape| Feature {
        paths: shape.paths.iter().map(|ring| ring.iter().map(snap).collect()).collect(),
        mask: 0,
        role: Role::Unit(unit(shape)),
    };
    let mended = arrange(&shapes.iter().map(feature).collect::<Vec<_>>()).map_err(|error| error.to_string())?;
    let mut pieces = Vec::new();
    for border in mended.borders.iter().filter(|border| border.sides[0] != border.sides[1]) {
        let [from, to] =
            border.ends.map(|end| [0, 1].map(|axis| origin[axis] + mended.vertices[end as usize][axis] as f64 * step));
        let (ends, sign) = if from[0] < to[0] { ([from, to], 1) } else { ([to, from], -1) };
        for (side, sign) in border.sides.into_iter().zip([sign, -sign]) {
            if let Cover::Inside(Some(unit)) = side
                && from[0] != to[0]
            {
                pieces.push(Piece { ends, unit, sign });
            }
        }
    }
    Ok(pieces)
}

/// The ground within the borders of one unit.
fn area_of(pieces: &[Piece], globe: Option<Globe>) -> f64 {
    let base = pieces.first().map_or(0.0, |piece| piece.ends[0][1]);
    let strip = |y: f64| (y - base) * globe.map_or(1.0, |globe| mean([base, y], globe, |y| globe.density(y)));
    let south_of = |&Piece { ends: [west, east], sign, .. }: &Piece| {
        let ys = [west[1], east[1]];
        let height = globe.map_or((ys[0] - base + (ys[1] - base)) / 2.0, |globe| mean(ys, globe, strip));
        -f64::from(sign) * (east[0] - west[0]) * height
    };
    pieces.iter().map(south_of).sum()
}

/// Of a smooth function between two latitudes.
fn mean([from, to]: [f64; 2], globe: Globe, function: impl Fn(f64) -> f64) -> f64 {
    let steps = ((to - from).abs() / globe.turn * STEPS_PER_TURN).min(STEPS_PER_TURN) as usize + 1;
    let at = |halves: usize| function(from + (to - from) * halves as f64 / (2 * steps) as f64);
    (0..steps).map(|step| at(2 * step) + 4.0 * at(2 * step + 1) + at(2 * step + 2)).sum::<f64>() / (6 * steps) as f64
}
