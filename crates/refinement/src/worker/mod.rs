//! The work on one window of the mesh in one round.

mod area;
mod drain;
mod grading;
mod insert;
mod lines;
mod quality;
mod queue;
mod refine;
mod remove;
mod search;
mod shape;

use hashbrown::HashSet;

use crate::geometry::{Node, Point};
use crate::goal::{Effort, Goal};
use crate::mesh::{Corner, Layout, Link, Mesh, Supply, Triangle, Vertex};
use crate::pieces::Seams;
use crate::scan::{Batch, Scanner};
use crate::terrain::Terrain;
use crate::{Ground, RefineError};
pub use drain::{Drainage, drain};
pub use queue::Ticket;
pub use remove::dissolve;
use shape::ShapeRule;

/// A window with this many triangles to look at will scan most of its heights, which fit the cache up to this width.
const BUSY: usize = 100;
const WARM_WIDTH: f64 = 512.0;

/// What all workers share.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub mesh: Mesh<'a>,
    pub terrain: &'a Terrain<'a>,
    pub ground: &'a Ground,
    pub goal: &'a Goal,
    /// Whether there are constraints beyond the outline, and so vertices off the nodes.
    pub has_lines: bool,
    pub feet: bool,
    /// Edges on these stay as they are.
    pub seams: Seams,
}

/// What is left to do, each item with a node that says which window it belongs to.
#[derive(Debug, Default)]
pub struct Work {
    /// Not yet known to keep the promises.
    pub triangles: Vec<Ticket>,
    /// Triangles that are to get the node of their ticket, though they keep the promises.
    pub extra: Vec<Ticket>,
    /// Not yet tried for removal.
    pub vertices: Vec<(Vertex, Node)>,
}

impl Work {
    pub fn defer(&mut self, mesh: &Mesh, triangle: Triangle) {
        mesh.set_waiting(triangle, true);
        let node = mesh.corner(triangle.side(0)).at.node();
        self.triangles.push(Ticket { triangle, stamp: mesh.stamp(triangle), node });
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty() && self.vertices.is_empty()
    }
}

/// How far a round takes the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    /// Mends shapes, and looks at no height.
    Start,
    /// Splits triangles wider than this many cells, judging by the sample rows alone.
    Sketch(f64),
    /// Splits triangles wider than this many cells.
    Coarse(f64),
    Full,
    /// One pass, by its number, of the search for fewer vertices.
    Search(u32),
}

/// The part of the plane that a worker owns; the east and south sides are not part of it.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub west: f64,
    pub north: f64,
    pub east: f64,
    pub south: f64,
}

impl Region {
    pub const EVERYWHERE: Self = Self { west: f64::MIN, north: f64::MIN, east: f64::MAX, south: f64::MAX };

    #[inline(always)]
    fn holds(&self, point: Point) -> bool {
        point.x >= self.west && point.x < self.east && point.y >= self.north && point.y < self.south
    }
}

/// A change would touch a triangle that the worker does not own.
struct Foreign;

/// An edge of the polygon around the triangles that a change replaces.
#[derive(Clone, Copy, Default)]
struct RimEdge {
    start: Corner,
    outer: Link,
}

struct Worker<'a> {
    mesh: Mesh<'a>,
    ground: &'a Ground,
    goal: &'a Goal,
    has_lines: bool,
    feet: bool,
    seams: Seams,
    region: Region,
    depth: Depth,
    scanner: Scanner<'a>,
    shape: ShapeRule<'a>,
    supply: Supply,
    /// Made since the last scan.
    fresh: Vec<Ticket>,
    batch: Box<Batch>,
    left: Work,
    /// The triangles that the change in hand replaces, and the polygon around them in positive order.
    hole: Vec<Triangle>,
    rim: Vec<RimEdge>,
    frontier: Vec<(Link, Corner)>,
    filling: remove::Filling,
    search: search::Search,
    /// Vertices that drainage needs between the nodes. Mending their short edges would call for more such, for ever.
    spared: HashSet<Vertex>,
    /// The same three for the far side, when the change is on a fixed edge.
    other_half: (Vec<Triangle>, Vec<RimEdge>, remove::Filling),
}

impl<'a> Worker<'a> {
    fn new(job: &Job<'a>, region: Region, depth: Depth, left: Work) -> Self {
        Self {
            mesh: job.mesh,
            ground: job.ground,
            goal: job.goal,
            has_lines: job.has_lines,
            feet: job.feet,
            seams: job.seams,
            region,
            depth,
            scanner: Scanner::new(job, matches!(depth, Depth::Sketch(_))),
            shape: ShapeRule::new(job),
            supply: Supply::default(),
            fresh: Vec::new(),
            batch: Batch::new(),
            left,
            hole: Vec::new(),
            rim: Vec::new(),
            frontier: Vec::new(),
            filling: remove::Filling::default(),
            search: search::Search::default(),
            spared: HashSet::new(),
            other_half: Default::default(),
        }
    }

    fn look_again(&mut self, triangle: Triangle) {
        self.fresh.push(Ticket { triangle, stamp: self.mesh.stamp(triangle), node: Node::default() });
    }

    fn swap_halves(&mut self) {
        let (hole, rim, filling) = &mut self.other_half;
        std::mem::swap(&mut self.hole, hole);
        std::mem::swap(&mut self.rim, rim);
        std::mem::swap(&mut self.filling, filling);
    }
}

/// Does what can be done of `work` within `region`. Returns the rest, and the slots that it took.
pub fn run(job: &Job, region: Region, depth: Depth, work: Work) -> Result<(Work, Layout), RefineError> {
    let mut worker = Worker::new(job, region, depth, Work { vertices: work.vertices, ..Work::default() });
    if depth != Depth::Start && work.triangles.len() > BUSY && region.east - region.west <= WARM_WIDTH {
        let span = |from: f64, to: f64| from as usize..to as usize;
        worker.scanner.nearby.warm(span(region.west, region.east), span(region.north, region.south));
    }
    worker.insert_extra(work.extra)?;
    worker.refine(work.triangles)?;
    match (job.goal.effort, depth) {
        (Effort::Fast, _) | (_, Depth::Start) => worker.left.vertices.clear(),
        (_, Depth::Search(pass)) => job.goal.instructions.run(
            #[inline(always)]
            || worker.search(pass),
        )?,
        (_, Depth::Full) => job.goal.instructions.run(
            #[inline(always)]
            || worker.thin(),
        ),
        _ => {}
    }
    worker.left.triangles.retain(|ticket| job.mesh.stamp(ticket.triangle) == ticket.stamp);
    Ok((worker.left, worker.supply.layout))
}
