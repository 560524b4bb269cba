//! A `.pvtu` that lists the pieces where they lie, and one record for all of them.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use rasputin_pog::relative_to_folder_of;
use rasputin_staging::Staged;
use serde_json::{Value, json};

use super::Plan;
use super::receipt::Receipt;
use crate::Error;
use crate::outputs::{check_writable, failure};

const MOST_THIN_LISTED: usize = 10;

/// What was indexed.
#[derive(Clone, Debug)]
pub struct Index {
    pub pieces: usize,
    pub triangles: usize,
    /// From 0 to 1: the part of the domain that has no heights.
    pub share_lost: Option<f64>,
    pub written: Vec<PathBuf>,
}

/// Holds one piece's figures at a time, and none of its mesh.
pub fn index(plan: &Plan, path: &Path, record: Option<&Path>) -> Result<Index, Error> {
    let written: Vec<PathBuf> = [Some(path), record].into_iter().flatten().map(Into::into).collect();
    check_writable(written.iter().cloned(), &plan.files())?;
    plan.check_inputs(None)?;
    plan.check_pieces()?;
    let (mut sum, mut files) = (Receipt::default(), Vec::new());
    for piece in &plan.pieces {
        let receipt = plan.receipt(piece).map_err(|fault| plan.lost(piece, fault))?;
        if receipt.triangles > 0 {
            files.push(plan.file_of(piece, "vtu"));
            sum.add(receipt);
        }
    }
    let first = files.first().ok_or_else(|| plan.failure("no piece has a triangle"))?;
    let lines = plan.lines.as_ref();
    let share_lost = lines.and_then(|lines| Some((1.0 - sum.areas[0] / lines.domain_area?).max(0.0)));
    let write = || {
        let mut staged = vec![Staged::create(path, true)?];
        let sources: Vec<_> = files.iter().map(|file| relative_to_folder_of(staged[0].destination(), file)).collect();
        staged[0].write_all(rasputin_mesh::piece_index(BufReader::new(File::open(first)?), &sources)?.as_bytes())?;
        if let Some(record) = record {
            let vectors = lines.map(|lines| {
                json!({
                    "constraint_edges": sum.constraint_edges,
                    "domain": share_lost.map(|share| json!({ "share_lost": share })),
                    "catchments": (!lines.catchment_ids.is_empty()).then(|| json!({ "names": lines.catchment_names })),
                })
            });
            let output =
                json!({ "file": path.file_name().map(|name| name.to_string_lossy()), "sha256": staged[0].sha256() });
            let mut merged = sum.record.clone();
            (merged["pieces"], merged["vectors"], merged["outputs"]) =
                (files.len().into(), vectors.into(), json!([output]));
            staged.push(Staged::create(record, false)?);
            staged[1].write_all((serde_json::to_string_pretty(&merged)? + "\n").as_bytes())?;
        }
        rasputin_staging::commit(staged).map_err(|(_, cause)| cause)
    };
    write().map_err(failure(path))?;
    Ok(Index { pieces: files.len(), triangles: sum.triangles, share_lost, written })
}

impl Receipt {
    fn add(&mut self, mut other: Self) {
        // What one piece saw of the tiles says nothing of them all.
        other.record["mosaic"] = Value::Null;
        for thin in other.record["thinnest"].as_array_mut().into_iter().flatten() {
            thin["piece"] = other.id.clone().into();
        }
        if self.record.is_null() {
            return *self = other;
        }
        let (record, more) = (&mut self.record, &other.record);
        let merge = |own: &mut Value, more: &Value, key: &str, join: &dyn Fn(f64, f64) -> f64| {
            own[key] = own[key].as_f64().zip(more[key].as_f64()).map(|(own, more)| join(own, more)).into();
        };
        for key in ["triangles", "vertices", "thin_triangles"] {
            record[key] = record[key].as_u64().zip(more[key].as_u64()).map(|(own, more)| own + more).into();
        }
        let mean = |share: f64| move |own: f64, more: f64| own + share * (more - own);
        let (by_nodes, by_area) =
            (mean(other.nodes / (self.nodes + other.nodes)), mean(other.areas[0] / (self.areas[0] + other.areas[0])));
        merge(record, more, "max_error_m", &f64::max);
        merge(record, more, "mean_error_m", &by_nodes);
        merge(record, more, "rms_error_m", &|own, more| by_nodes(own * own, more * more).sqrt());
        merge(record, more, "min_angle_deg", &f64::min);
        if let Some(thinnest) = record["thinnest"].as_array_mut() {
            thinnest.extend(more["thinnest"].as_array().into_iter().flatten().cloned());
            thinnest.sort_by(|a, b| {
                a["angle_deg"].as_f64().unwrap_or(0.0).total_cmp(&b["angle_deg"].as_f64().unwrap_or(0.0))
            });
            thinnest.truncate(MOST_THIN_LISTED);
        }
        for (own, more) in paired(&mut record["attributes"], &more["attributes"]) {
            merge(own, more, "total", &|own, more| own + more);
            merge(own, more, "uncovered_share", &by_area);
            paired(&mut own["classes"], &more["classes"]).for_each(|(own, more)| merge(own, more, "share", &by_area));
        }
        self.triangles += other.triangles;
        self.constraint_edges += other.constraint_edges;
        self.nodes += other.nodes;
        self.areas[0] += other.areas[0];
    }
}

fn paired<'a>(own: &'a mut Value, more: &'a Value) -> impl Iterator<Item = (&'a mut Value, &'a Value)> {
    own.as_array_mut().into_iter().flatten().zip(more.as_array().into_iter().flatten())
}
