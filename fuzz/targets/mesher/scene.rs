//! What the fuzzer's bytes stand for.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use rasputin_mesh::Kind;
use rasputin_noding::{Feature, Role};
use rasputin_raster::{Block, Heights, Shape};
use rasputin_refinement::pieces::Cuts;
use rasputin_refinement::{Constraints, Effort, Goal};

#[derive(Debug)]
pub struct Scene {
    pub dem: Block,
    /// The height of a cell that is 10 wide.
    pub dy: f64,
    pub constraints: Option<Constraints>,
    pub goal: Goal,
    pub cuts: Option<Cuts>,
}

impl Scene {
    pub fn of(input: &mut Unstructured) -> Result<Self> {
        let (rows, cols) = (input.int_in_range(2..=16)?, input.int_in_range(2..=16)?);
        let mut goal = Goal {
            min_angle_deg: *input.choose(&[10.0, 0.0, 20.0])?,
            effort: *input.choose(&[Effort::Balanced, Effort::Fast, Effort::Best])?,
            ..Goal::within(*input.choose(&[1.0, 0.0, 0.05, 5.0, 30.0, 1e4])?)
        };
        let mut cuts = None;
        match input.arbitrary::<[u8; 2]>()? {
            [..128, _] => {}
            [..160, _] => goal.bridge_voids = true,
            [..192, budget] => (goal.budget, goal.tolerance) = (Some(usize::from(budget) + 2), 0.0),
            _ if rows.min(cols) < 8 => {}
            _ => cuts = Some(Cuts([cols, rows].map(|nodes| vec![0, (nodes - 1) / 2, nodes - 1]))),
        }
        let (dy, scale) = (*input.choose(&[10.0, 5.0, 17.25, 90.0])?, *input.choose(&[1.0, 0.01, 0.37, 30.0])?);
        let constraints = constraints(input, [cols, rows])?;
        // The rest repeats, so that few bytes make rough ground.
        let rest = input.bytes(input.len())?;
        let height = |node: usize| match rest.get(node % rest.len().max(1)) {
            Some(255) => f32::NAN,
            step => 400.0 + scale * f32::from(*step.unwrap_or(&0)),
        };
        let heights = Heights::Single((0..rows * cols).map(height).collect());
        Ok(Self { dem: Block { shape: Shape { rows, cols }, heights }, dy, constraints, goal, cuts })
    }
}

fn constraints(input: &mut Unstructured, nodes: [usize; 2]) -> Result<Option<Constraints>> {
    let pixels = *input.choose(&[10_000, 1, 7, 1000, 30_922, Constraints::MAX_PIXELS_PER_CELL])?;
    let (start_min_angle_deg, feet) = (*input.choose(&[25.0, 0.0, 40.0])?, input.arbitrary()?);
    let mut features = Vec::new();
    for number in 0..input.int_in_range(0..=4)? {
        let roles = [(Kind::River, Role::Line), (Kind::Catchment, Role::Unit(number)), (Kind::Domain, Role::Domain)];
        let (kind, role) = *input.choose(&roles)?;
        let mut path = Vec::new();
        for _ in 0..input.int_in_range(2..=6)? {
            path.push([coordinate(input, nodes[0], pixels)?, coordinate(input, nodes[1], pixels)?]);
        }
        path.extend(path.first().copied().filter(|_| role != Role::Line));
        features.push(Feature { paths: vec![path], mask: kind.bit(), role });
    }
    let has_lines = !features.is_empty();
    Ok(has_lines.then_some(Constraints { pixels_per_cell: [pixels; 2], features, start_min_angle_deg, feet }))
}

/// On a grid line, a few pixels off it, or anywhere between two.
fn coordinate(input: &mut Unstructured, nodes: usize, pixels: u32) -> Result<i64> {
    let (line, offset) = (input.int_in_range(-1..=nodes as i64)?, i64::from(input.arbitrary::<i8>()?));
    Ok(line * i64::from(pixels) + if offset.abs() < 8 { offset } else { offset * i64::from(pixels) / 128 })
}
