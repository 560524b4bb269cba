//! The VRT that presents a tile set as one global raster.

use std::path::{Path, PathBuf};

use rasputin_raster::Shape;
use roxmltree::{Document, Node};

use crate::{Class, Extent, Pog, nodata_of};

/// Elements with which a source changes the values that it reads.
const ALTERATIONS: [&str; 5] = ["ScaleOffset", "ScaleRatio", "Exponent", "LUT", "ColorTableComponent"];

/// What a VRT says, whether or not it is right.
pub(crate) struct Index {
    pub shape: Shape,
    pub transform: [f64; 6],
    pub crs: String,
    pub data_type: String,
    pub nodata: Option<f64>,
    pub sources: Vec<Source>,
}

pub(crate) struct Source {
    pub path: String,
    pub is_relative: bool,
    pub is_altered: bool,
    /// Column, row, width and height, in the tile and on the globe.
    pub from: [f64; 4],
    pub to: [f64; 4],
}

/// The VRT that a path is, or that lies beside the folder that it is.
pub(crate) fn index_of(path: &Path) -> Result<Option<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(path.extension().filter(|suffix| suffix.eq_ignore_ascii_case("vrt")).map(|_| path.into()));
    }
    let mut beside = path.components().as_path().as_os_str().to_owned();
    beside.push(".vrt");
    match Path::new(&beside).is_file() {
        true => Ok(Some(beside.into())),
        false => Err(format!("it is a folder, and no tile set: there is no {}", beside.display())),
    }
}

impl Index {
    pub fn parse(xml: &str) -> Result<Self, String> {
        let document = Document::parse(xml).map_err(|error| format!("it is not a VRT: {error}"))?;
        let root = document.root_element();
        let size = |key| root.attribute(key).and_then(|text| text.parse::<u32>().ok()).map(|size| size as usize);
        let (rows, cols) = size("rasterYSize").zip(size("rasterXSize")).ok_or("it is not a VRT with a size")?;
        let terms = text(root, "GeoTransform").unwrap_or("").split(',').map(|term| term.trim().parse().ok());
        let transform = terms.collect::<Option<Vec<f64>>>().and_then(|terms| terms.try_into().ok());
        let bands: Vec<_> = root.children().filter(|node| node.has_tag_name("VRTRasterBand")).collect();
        let [band] = bands[..] else { return Err(format!("it has {} bands, and a tile set has one", bands.len())) };
        let sources = band.children().filter(|node| node.tag_name().name().ends_with("Source"));
        Ok(Self {
            shape: Shape { rows, cols },
            transform: transform.ok_or("it has no geotransform")?,
            crs: text(root, "SRS").unwrap_or("").into(),
            data_type: band.attribute("dataType").unwrap_or("Byte").into(),
            nodata: text(band, "NoDataValue").map(|text| text.parse().unwrap_or(f64::NAN)),
            sources: sources.map(source).collect::<Option<_>>().ok_or("a source lacks its file or its place")?,
        })
    }
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn text<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim)
}

fn source(node: Node) -> Option<Source> {
    let rectangle = |name| {
        let number = |key| child(node, name)?.attribute(key)?.parse().ok();
        Some([number("xOff")?, number("yOff")?, number("xSize")?, number("ySize")?])
    };
    let file = child(node, "SourceFilename")?;
    let path = file.text()?;
    Some(Source {
        path: path.into(),
        is_relative: file.attribute("relativeToVRT") == Some("1") && Path::new(path).is_relative(),
        is_altered: ALTERATIONS.iter().any(|name| child(node, name).is_some()),
        from: rectangle("SrcRect")?,
        to: rectangle("DstRect")?,
    })
}

/// The VRT of the tiles of `pog`, by their names and cells, in the folder of that name beside it.
pub(crate) fn index_text(pog: &Pog, folder: &str, tiles: &[(String, Extent)]) -> String {
    let (Shape { rows, cols }, cell, data_type) = (pog.rung.shape(), pog.rung.degrees(), pog.data_type.name());
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let nodata = (pog.metadata.class == Class::Covariate).then(|| nodata_of(pog.data_type));
    let mut lines = vec![
        format!(r#"<VRTDataset rasterXSize="{cols}" rasterYSize="{rows}">"#),
        r#"  <SRS dataAxisToSRSAxisMapping="2,1">EPSG:4326</SRS>"#.into(),
        format!("  <GeoTransform>-180, {cell}, 0, 90, 0, -{cell}</GeoTransform>"),
        format!(r#"  <VRTRasterBand dataType="{data_type}" band="1">"#),
    ];
    lines.extend(nodata.map(|nodata| format!("    <NoDataValue>{nodata}</NoDataValue>")));
    if let Some([scale, offset]) = pog.legend.scaling {
        lines.push(format!("    <Scale>{scale}</Scale><Offset>{offset}</Offset>"));
    }
    if !pog.legend.unit.is_empty() {
        lines.push(format!("    <UnitType>{}</UnitType>", escaped(&pog.legend.unit)));
    }
    for (name, Extent { row, col, rows, cols }) in tiles {
        let (path, size) = (escaped(&format!("{folder}/{name}")), format!(r#"xSize="{cols}" ySize="{rows}""#));
        // With these, GDAL opens a tile only when it reads it.
        let properties = format!(r#"RasterXSize="{cols}" RasterYSize="{rows}" DataType="{data_type}""#);
        lines.extend([
            "    <ComplexSource>".into(),
            format!(r#"      <SourceFilename relativeToVRT="1">{path}</SourceFilename>"#),
            "      <SourceBand>1</SourceBand>".into(),
            format!(r#"      <SourceProperties {properties} BlockXSize="512" BlockYSize="512"/>"#),
            format!(r#"      <SrcRect xOff="0" yOff="0" {size}/>"#),
            format!(r#"      <DstRect xOff="{col}" yOff="{row}" {size}/>"#),
        ]);
        lines.extend(nodata.map(|nodata| format!("      <NODATA>{nodata}</NODATA>")));
        lines.push("    </ComplexSource>".into());
    }
    lines.join("\n") + "\n  </VRTRasterBand>\n</VRTDataset>\n"
}
