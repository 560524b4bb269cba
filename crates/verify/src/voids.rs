//! Finds the voids that a mesh left open although it claims to span them.

use std::collections::HashMap;

use crate::fault::{Fault, Findings};
use crate::lines::Lines;
use crate::subject::{Subject, turn};

/// A connected part of the outline that runs clockwise is a hole, and only the domain may ask for one.
pub fn check(subject: &Subject, outline: &[[u32; 2]], lines: &Lines, findings: &mut Findings) {
    let mut onward = HashMap::<u32, Vec<u32>>::new();
    outline.iter().for_each(|&[start, end]| onward.entry(start).or_default().push(end));
    for &[first, _] in outline {
        let (mut waiting, mut area, mut is_asked_for) = (vec![first], 0.0, false);
        while let Some(start) = waiting.pop() {
            for end in onward.remove(&start).unwrap_or_default() {
                area += turn([first, start, end].map(|vertex| subject.written(vertex)));
                is_asked_for |= lines.bounds_domain([start, end]);
                waiting.push(end);
            }
        }
        if area < 0.0 && !is_asked_for {
            findings.note(Fault::OpenVoid, subject.written(first));
        }
    }
}
