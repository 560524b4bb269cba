//! The colour of each height.

pub type Colour = [u8; 3];

pub const LAKE: Colour = [150, 200, 235];
const SEA: Colour = [200, 220, 234];
/// From the lowest land to the highest, in even steps. All are light, to leave room for the shading.
const LAND: [Colour; 6] =
    [[150, 190, 146], [190, 211, 156], [233, 229, 178], [226, 197, 152], [208, 175, 152], [248, 244, 240]];

/// The level of a sample with no mesh, and of one at or below sea level. Those of land follow.
pub const NO_MESH: u8 = 0;
const SEA_LEVEL: u8 = 1;
const LOWEST_LAND: u8 = 2;

pub struct Tints {
    pub colours: [Colour; 256],
    /// The heights that the colours of land run between.
    pub land_m: [f64; 2],
    /// Whether there is ground both above and not above 0 m, so that the latter gets a colour of its own.
    pub has_sea: bool,
    levels_per_metre: f32,
}

impl Tints {
    pub fn between([low, high]: [f64; 2]) -> Self {
        let has_sea = low <= 0.0 && high > 0.0;
        let low = if has_sea { 0.0 } else { low };
        let land_levels = f32::from(u8::MAX - LOWEST_LAND);
        let mut colours = std::array::from_fn(|level| {
            let place = (level as f32 - f32::from(LOWEST_LAND)).max(0.0) / land_levels * (LAND.len() - 1) as f32;
            let below = (place as usize).min(LAND.len() - 2);
            mix(LAND[below], LAND[below + 1], place - below as f32)
        });
        colours[usize::from(SEA_LEVEL)] = SEA;
        let levels_per_metre = if high > low { land_levels / (high - low) as f32 } else { 0.0 };
        Self { colours, land_m: [low, high], has_sea, levels_per_metre }
    }

    #[inline]
    pub fn level(&self, height_m: f32) -> u8 {
        let land = (f32::from(LOWEST_LAND) + (height_m - self.land_m[0] as f32).max(0.0) * self.levels_per_metre) as u8;
        if self.has_sea && height_m <= 0.0 { SEA_LEVEL } else { land }
    }

    pub fn colour(&self, height_m: f64) -> Colour {
        self.colours[usize::from(self.level(height_m as f32))]
    }
}

#[inline]
pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|k| (f32::from(from[k]) + share * (f32::from(to[k]) - f32::from(from[k])) + 0.5) as u8)
}
