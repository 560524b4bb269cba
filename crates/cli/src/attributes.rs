//! The flag that gives triangles values, and what the summary says of them.

use rasputin::{Attribute, AttributeRecord};

use crate::report::count;

#[derive(clap::Args)]
pub struct AttributeFlags {
    /// Values for each triangle, as in cover=nlcd.tif or glacier=glaciers.shp; may be repeated
    ///
    /// SOURCE is a raster, or polygons in FILE[@LAYER][#FIELD]. Polygons with no field give the share that they cover.
    /// CLASS is categorical (the main class, and each one's share), covariate or intensive (the mean), or extensive
    /// (the sum). Without it, integers and text are categorical and decimals a covariate, unless a POG says otherwise.
    #[arg(long, value_name = "NAME[:CLASS]=SOURCE", help_heading = "Cells")]
    pub attribute: Vec<Attribute>,
}

pub fn summary(record: &AttributeRecord) -> String {
    let AttributeRecord { name, source, class, uncovered_share, classes, .. } = record;
    let is_share = class == "share";
    let parts = [
        Some(match record.class_from {
            _ if is_share => format!("{name}: {source} covers {} of the mesh", percent(1.0 - uncovered_share)),
            "guessed" if class == "categorical" => {
                format!("{name}: {class}, guessed from {source} (for a mean, give {name}:covariate=)")
            }
            "guessed" => format!("{name}: {class}, guessed from {source} (for a sum, give {name}:extensive=)"),
            "pog" => format!("{name}: {class}, as the POG {source} says"),
            _ => format!("{name}: {class}, from {source}"),
        }),
        (!classes.is_empty())
            .then(|| format!("{} class{}", count(classes.len()), if classes.len() == 1 { "" } else { "es" })),
        record.total.map(|total| format!("{} shared out", total as f32)),
        (!is_share && *uncovered_share > 0.0)
            .then(|| format!("{} of the mesh is uncovered", percent(*uncovered_share))),
        record.crs.is_none().then(|| "taken to be in the DEM's coordinates".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn percent(share: f64) -> String {
    match 100.0 * share {
        ..=0.0 => "none".into(),
        100.0.. => "all".into(),
        ..0.01 => "under 0.01 %".into(),
        99.99.. => "over 99.99 %".into(),
        percent => format!("{percent:.2} %"),
    }
}
