//! Joins edges into paths.

/// Vertices in order. A ring ends with its first.
pub(crate) struct Chain {
    pub vertices: Vec<u32>,
    /// The index of one of its edges.
    pub edge: usize,
}

/// Paths end at junctions and where `label` changes. Each runs the way of its first edge.
pub(crate) fn chains(edges: &[[u32; 2]], label: impl Fn(usize) -> i32) -> Vec<Chain> {
    let mut ends: Vec<_> = edges.iter().enumerate().flat_map(|(edge, ends)| ends.map(|end| (end, edge))).collect();
    ends.sort_unstable();
    // For each end of each edge, the edge that carries the path on.
    let mut onward = vec![[None; 2]; edges.len()];
    for meeting in ends.chunk_by(|a, b| a.0 == b.0) {
        if let [(vertex, one), (_, other)] = *meeting
            && label(one) == label(other)
        {
            onward[one][usize::from(edges[one][1] == vertex)] = Some(other);
            onward[other][usize::from(edges[other][1] == vertex)] = Some(one);
        }
    }
    let mut is_taken = vec![false; edges.len()];
    let mut chains = Vec::new();
    for first in 0..edges.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let mut walk = |mut end: usize| {
            let (mut edge, mut path) = (first, vec![edges[first][end]]);
            while let Some(next) = onward[edge][end].filter(|&next| !is_taken[next]) {
                is_taken[next] = true;
                (edge, end) = (next, usize::from(edges[next][0] == edges[edge][end]));
                path.push(edges[edge][end]);
            }
            path
        };
        let (ahead, behind) = (walk(1), walk(0));
        chains.push(Chain { vertices: behind.into_iter().rev().chain(ahead).collect(), edge: first });
    }
    chains
}
