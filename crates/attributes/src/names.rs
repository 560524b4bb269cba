//! Keeps the names of columns apart, also where a format ignores case.

use std::collections::HashSet;

/// What the formats call their own columns.
const RESERVED: &str = "id fid geom x y z x0 y0 z0 x1 y1 z1 x2 y2 z2 vertex_0 vertex_1 vertex_2 area_m2 mean_height_m \
    slope_deg aspect_deg neighbour_0 neighbour_1 neighbour_2 catchment_id reach_id feature_mask elevation";

pub struct Names {
    taken: HashSet<String>,
    /// Each stands for itself followed by any whole number.
    stems: Vec<String>,
}

impl Names {
    pub fn new() -> Self {
        Self { taken: RESERVED.split(' ').map(String::from).collect(), stems: Vec::new() }
    }

    pub fn claim(&mut self, name: &str) -> Result<(), String> {
        let folded = name.to_lowercase();
        let is_free = !self.stems.iter().any(|stem| is_numbered(&folded, stem)) && self.taken.insert(folded);
        if is_free { Ok(()) } else { Err(clash(name)) }
    }

    /// For a raster's classes, which are not known until it is read.
    pub fn claim_numbers(&mut self, name: &str) -> Result<(), String> {
        let stem = format!("{}_", name.to_lowercase());
        let taken = self.taken.iter().filter(|taken| is_numbered(taken, &stem)).min();
        taken.map_or(Ok(()), |taken| Err(clash(taken)))?;
        self.stems.push(stem);
        Ok(())
    }

    /// The name itself if it is free, or else with `_v2`, `_v3` and so on.
    pub fn claim_like(&mut self, name: &str) -> String {
        let mut candidates = [name.to_owned()].into_iter().chain((2u64..).map(|number| format!("{name}_v{number}")));
        candidates.find(|candidate| self.claim(candidate).is_ok()).expect("the candidates never end")
    }
}

fn is_numbered(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.parse::<i64>().is_ok())
}

fn clash(name: &str) -> String {
    format!("another column is called {name}; give --attribute another name")
}
