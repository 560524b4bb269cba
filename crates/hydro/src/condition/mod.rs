//! Changes a DEM as little as it can so that all of it drains, with level lakes and rivers that descend.
//!
//! A flood that fills nothing gives each node its way out. The heights are then the least absolute change that never
//! rises along those ways, so a depression is breached, filled or partly both, whichever moves the least ground.

mod departures;
mod flood;
mod isotonic;
mod land;
mod levels;
mod lines;
mod outlet;
mod queue;
mod rivers;

use rasputin_noding::{Feature, NodingError, arrange};
use rasputin_raster::Block;

pub use departures::{Departure, Departures};

use land::{INSIDE, Land};
use rivers::Rivers;

/// The most that conditioning holds for a node of ordinary terrain, with heights in doubles.
pub const BYTES_PER_NODE: usize = 32;
/// Nodes are numbered in 32 bits.
pub const MAX_NODES: usize = 1 << 31;

/// A column and a row.
type Position = [f64; 2];

/// What the conditioned DEM must suit.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// The domain and all lines, as the mesher gets them.
    pub features: &'a [Feature],
    pub pixels_per_cell: [u32; 2],
    /// The bits of a feature's mask that make it a river, and a lake.
    pub river_mask: u32,
    pub lake_mask: u32,
    /// Column and row. Without one, water leaves anywhere on the boundary.
    pub outlet: Option<Position>,
    /// Whether voids that data encloses are spanned, and so are no way out.
    pub bridge_voids: bool,
    /// How far a river may rise above the lowest point upstream, in metres.
    pub river_slack: f64,
}

#[derive(Clone, Debug)]
pub struct Conditioned {
    pub dem: Block,
    /// Each node's step to one that is no higher: 0 to 7 from east to north-east, clockwise, and 8 for none.
    pub directions: Vec<u8>,
    /// The height of the outlet; infinite without one.
    pub exit_height: f64,
    /// With an outlet, whether each node lies inside the outline. Without one, empty.
    pub is_inside: Vec<bool>,
    /// Where the bed of a river was lowered the most.
    pub deepest_river_cut: Option<Departure>,
}

pub fn condition(source: &Block, setting: &Setting) -> Result<Conditioned, NodingError> {
    let lines = lines::of(&arrange(setting.features)?, setting);
    let mut land = Land::new(source.clone(), &lines, setting);
    let exit = setting.outlet.and_then(|outlet| outlet::Exit::open(&mut land, outlet));
    levels::flatten(&mut land, exit.map(|exit| exit.inner));

    let rivers = Rivers::trace(&land, &lines, setting);
    rivers.fit(&mut land);
    flood::drain(&mut land, exit.map(|exit| exit.inner));
    if let Some(exit) = exit {
        exit.close_the_rest(&mut land);
    }
    rivers.remove_bumps(&mut land);
    if let Some(exit) = exit {
        exit.lead_out(&mut land);
    }
    Ok(Conditioned {
        exit_height: exit.map_or(f64::INFINITY, |exit| land.height(exit.inner)),
        deepest_river_cut: rivers.deepest_cut(source, &land.dem),
        is_inside: exit.map_or(Vec::new(), |_| land.flags.iter().map(|flags| flags & INSIDE != 0).collect()),
        dem: land.dem,
        directions: land.directions,
    })
}
