//! Nodes all features once, together with the seams, and deals the edges out to the pieces.

use std::collections::BTreeMap;

use rasputin_mesh::Kind;
use rasputin_noding::{Cover, Feature, NodingError, Pixel, Role, Tally, arrange};

/// In cells. A projection could bend a long edge of a seam across a line that comes this near.
const NEAR: f64 = 0.1;

/// The columns, then the rows, on which pieces meet or end. Both rise from 0 to the last.
#[derive(Clone, Debug)]
pub struct Cuts(pub [Vec<usize>; 2]);

/// A border as one piece sees it: beyond its seams, all is outside. One with no length asks for a vertex on a seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub ends: [Pixel; 2],
    pub mask: u32,
    pub sides: [Cover; 2],
}

/// By the row and column of each piece that has any of the domain.
type Dealt = BTreeMap<[usize; 2], Vec<Edge>>;

impl Cuts {
    pub fn deal(&self, mut features: Vec<Feature>, pixels_per_cell: [u32; 2]) -> Result<(Dealt, Tally), NodingError> {
        let steps = pixels_per_cell.map(i64::from);
        let cuts = [0, 1].map(|axis| self.0[axis].iter().map(|&cut| cut as i64 * steps[axis]).collect::<Vec<_>>());
        let [east, south] = cuts.each_ref().map(|cuts| cuts[cuts.len() - 1]);
        let outline = vec![[0, 0], [east, 0], [east, south], [0, south], [0, 0]];
        features.push(Feature { paths: vec![outline], mask: Kind::DataEdge.bit(), role: Role::Data });
        let [cols, rows] = cuts.each_ref().map(|cuts| cuts[1..cuts.len() - 1].iter());
        let paths = cols.map(|&x| vec![[x, 0], [x, south]]).chain(rows.map(|&y| vec![[0, y], [east, y]])).collect();
        features.push(Feature { paths, mask: 0, role: Role::Seam });
        let arrangement = arrange(&features)?;

        let (mut dealt, mut stations) = (Dealt::new(), Vec::new());
        for border in &arrangement.borders {
            let ends @ [a, b] = border.ends.map(|end| arrangement.vertices[end as usize]);
            // A hair to one side of the edge's middle.
            let beside = [1, -1].map(|side: i64| {
                let normal = [a[1] - b[1], b[0] - a[0]].map(|part| side * part.signum());
                [1, 0].map(|axis| {
                    let place = 2 * (a[axis] + b[axis]) + normal[axis];
                    cuts[axis].partition_point(|&cut| 4 * cut < place).saturating_sub(1)
                })
            });
            let mut pieces: Vec<_> =
                (0..2).filter(|&side| border.sides[side] != Cover::Outside).map(|side| beside[side]).collect();
            pieces.dedup();
            for piece in pieces {
                let sides = [0, 1].map(|side| if beside[side] == piece { border.sides[side] } else { Cover::Outside });
                dealt.entry(piece).or_default().push(Edge { ends, mask: border.mask, sides });
                if border.mask != 0 {
                    stations.extend(stations_near(ends, piece, &cuts, steps));
                }
            }
        }
        stations.sort_unstable();
        stations.dedup();
        for (piece, pixel) in stations {
            let station = Edge { ends: [pixel; 2], mask: 0, sides: [Cover::Outside; 2] };
            dealt.get_mut(&piece).into_iter().for_each(|edges| edges.push(station));
        }
        Ok((dealt, arrangement.tally))
    }
}

/// The nodes of a piece's seams beside which an edge runs, each for both pieces that meet there.
fn stations_near(
    ends: [Pixel; 2],
    piece: [usize; 2],
    cuts: &[Vec<i64>; 2],
    steps: [i64; 2],
) -> Vec<([usize; 2], Pixel)> {
    let mut stations = Vec::new();
    for (axis, along) in [(0, 1), (1, 0)] {
        for index in
            [piece[along], piece[along] + 1].into_iter().filter(|index| (1..cuts[axis].len() - 1).contains(index))
        {
            let seam = cuts[axis][index];
            let mut ends = ends.map(|end| ((end[axis] - seam).abs() as f64 / steps[axis] as f64, end[along] as f64));
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            let [(nearest, from), (farthest, to)] = ends;
            if nearest >= NEAR || farthest == 0.0 {
                continue;
            }
            let to = from + (to - from) * ((NEAR - nearest) / (farthest - nearest)).min(1.0);
            let [first, last] = [from.min(to), from.max(to)].map(|place| place / steps[along] as f64);
            for node in first.floor() as i64..=last.ceil() as i64 {
                let (mut pixel, mut before, mut after) = ([seam; 2], piece, piece);
                (pixel[along], before[along], after[along]) = (node * steps[along], index - 1, index);
                stations.extend([(before, pixel), (after, pixel)]);
            }
        }
    }
    stations
}

impl Edge {
    /// The features that give these edges again, counted from `origin`.
    pub fn features(edges: &[Self], origin: Pixel) -> Vec<Feature> {
        let (mut lines, mut areas) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for &Self { ends, mask, sides } in edges {
            let [a, b] = ends.map(|[x, y]| [x - origin[0], y - origin[1]]);
            if mask != 0 {
                lines.entry(mask).or_default().push(vec![a, b]);
            }
            for (own, other, ends) in [(sides[0], sides[1], [a, b]), (sides[1], sides[0], [b, a])] {
                if own != Cover::Outside && other == Cover::Outside {
                    areas.entry(None).or_default().push(ends);
                }
                if let Cover::Inside(unit @ Some(_)) = own
                    && own != other
                {
                    areas.entry(unit).or_default().push(ends);
                }
            }
        }
        let lines = lines.into_iter().map(|(mask, paths)| Feature { paths, mask, role: Role::Line });
        let area = |(unit, sides): (Option<u32>, _)| Feature {
            paths: rings(sides),
            mask: 0,
            role: unit.map_or(Role::Domain, Role::Unit),
        };
        lines.chain(areas.into_iter().map(area)).collect()
    }
}

/// Chains sides that all have one area on their left.
fn rings(sides: Vec<[Pixel; 2]>) -> Vec<Vec<Pixel>> {
    let mut leaving = BTreeMap::<_, Vec<_>>::new();
    sides.iter().for_each(|&[from, to]| leaving.entry(from).or_default().push(to));
    let ring = |&[start, _]: &[Pixel; 2]| {
        std::iter::successors(Some(start), |at| leaving.get_mut(at)?.pop()).collect::<Vec<_>>()
    };
    sides.iter().map(ring).filter(|ring| ring.len() > 1).collect()
}
