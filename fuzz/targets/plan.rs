//! Any bytes as a plan, also under a digest that fits them, and as the file of a piece.
#![no_main]

use rasputin::pieces::Plan;
use rasputin_mesh::{StoredPiece, piece_index};
use serde_json::Value;
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_plan = Plan::parse(bytes).is_ok();
    if let Ok(plan @ Value::Object(_)) = serde_json::from_slice(bytes) {
        let sealed = Plan::parse(sealed(plan).to_string().as_bytes());
        assert!(sealed.is_ok() || !is_plan, "{sealed:?}");
    }
    _ = piece_index(bytes, &["piece.vtu".into()]);
    for triangles in [0, 1, 2, 8, bytes.len() / 100, usize::MAX / 3, usize::MAX] {
        let Some(StoredPiece { tin, global_ids }) = StoredPiece::read(bytes, triangles) else { continue };
        let mut vertices = tin.triangles.as_flattened().iter().chain(tin.lines.iter().flat_map(|line| &line.ends));
        assert!(vertices.all(|&vertex| (vertex as usize) < tin.points.len()));
        assert_eq!((tin.triangles.len(), global_ids.len()), (triangles, tin.points.len()));
        assert!([0, triangles].contains(&tin.catchment_ids.len()));
    }
});

fn sealed(mut plan: Value) -> Value {
    let mut digested = plan.clone();
    let remove = |object: &mut Value, key| drop(object.as_object_mut().and_then(|object| object.remove(key)));
    remove(&mut digested, "digest");
    for (list, key) in [("inputs", "stamp"), ("pieces", "memory_mb")] {
        digested[list].as_array_mut().into_iter().flatten().for_each(|item| remove(item, key));
    }
    plan["digest"] = format!("{:x}", Sha256::digest(digested.to_string())).into();
    plan
}
