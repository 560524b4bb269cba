//! The ladder's rules against the tables of the POG specification.

use rasputin_pog::Rung;
use rasputin_raster::Shape;

/// Name, the arcseconds at which a side rung joins, global rows, and overview factors.
#[rustfmt::skip]
const PUBLISHED: [(&str, Option<u64>, usize, &[u64]); 25] = [
    ("1-9sec", None, 5832000, &[3, 9, 18, 90, 270, 1350, 2700, 8100, 16200, 32400, 162000, 324000, 972000, 2916000, 5832000]),
    ("3-10sec", Some(30), 2160000, &[10, 50, 100, 500, 1000, 3000, 6000, 12000, 60000, 120000, 360000, 1080000, 2160000]),
    ("1-3sec", None, 1944000, &[3, 6, 30, 90, 450, 900, 2700, 5400, 10800, 54000, 108000, 324000, 972000, 1944000]),
    ("9-10sec", Some(900), 720000, &[10, 100, 200, 1000, 2000, 4000, 20000, 40000, 120000, 360000, 720000]),
    ("1sec", None, 648000, &[2, 10, 30, 150, 300, 900, 1800, 3600, 18000, 36000, 108000, 324000, 648000]),
    ("2sec", None, 324000, &[5, 15, 75, 150, 450, 900, 1800, 9000, 18000, 54000, 162000, 324000]),
    ("3sec", Some(30), 216000, &[5, 10, 50, 100, 300, 600, 1200, 6000, 12000, 36000, 108000, 216000]),
    ("9sec", Some(900), 72000, &[10, 20, 100, 200, 400, 2000, 4000, 12000, 36000, 72000]),
    ("10sec", None, 64800, &[3, 15, 30, 90, 180, 360, 1800, 3600, 10800, 32400, 64800]),
    ("15sec", Some(30), 43200, &[2, 10, 20, 60, 120, 240, 1200, 2400, 7200, 21600, 43200]),
    ("30sec", None, 21600, &[5, 10, 30, 60, 120, 600, 1200, 3600, 10800, 21600]),
    ("90sec", Some(900), 7200, &[2, 10, 20, 40, 200, 400, 1200, 3600, 7200]),
    ("150sec", None, 4320, &[2, 6, 12, 24, 120, 240, 720, 2160, 4320]),
    ("180sec", Some(900), 3600, &[5, 10, 20, 100, 200, 600, 1800, 3600]),
    ("300sec", None, 2160, &[3, 6, 12, 60, 120, 360, 1080, 2160]),
    ("360sec", Some(1800), 1800, &[5, 10, 50, 100, 300, 900, 1800]),
    ("600sec", Some(1800), 1080, &[3, 6, 30, 60, 180, 540, 1080]),
    ("900sec", None, 720, &[2, 4, 20, 40, 120, 360, 720]),
    ("1800sec", None, 360, &[2, 10, 20, 60, 180, 360]),
    ("3600sec", None, 180, &[5, 10, 30, 90, 180]),
    ("18000sec", None, 36, &[2, 6, 18, 36]),
    ("36000sec", None, 18, &[3, 9, 18]),
    ("108000sec", None, 6, &[3, 6]),
    ("324000sec", None, 2, &[2]),
    ("648000sec", None, 1, &[]),
];

#[test]
fn rules_give_the_published_tables() {
    assert_eq!(Rung::all().len(), PUBLISHED.len());
    for (rung, (name, join, rows, levels)) in Rung::all().into_iter().zip(PUBLISHED) {
        assert_eq!(rung.to_string(), name);
        assert_eq!((!rung.is_main()).then(|| rung.join().arcseconds().to_integer()), join, "{name}");
        assert_eq!(rung.shape(), Shape { rows, cols: 2 * rows }, "{name}");
        assert_eq!(rung.degrees(), 180.0 / rows as f64, "{name}");
        assert_eq!(rung.overview_levels(), levels, "{name}");
    }
}

#[test]
fn a_rounded_cell_snaps_only_while_the_far_edge_stays_put() {
    let snap = |cell, cols| Rung::snap(cell, Shape { rows: 100, cols });
    assert_eq!(snap([0.0083333; 2], 1200), Rung::from_arcseconds("30"));
    assert_eq!(snap([0.0083333; 2], 43_200), None);
    assert_eq!(snap([1.5 / 3600.0, 1.0 / 3600.0], 100), None);
    assert_eq!(snap([0.3; 2], 100), None);
}

#[test]
fn only_rungs_parse() {
    assert_eq!(Rung::from_arcseconds("1/3").unwrap().to_string(), "1-3sec");
    for text in ["7", "1/0", "0", "", "-1"] {
        assert_eq!(Rung::from_arcseconds(text), None, "{text}");
    }
}
