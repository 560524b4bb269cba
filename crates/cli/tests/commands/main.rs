//! `rasputin mesh` and `rasputin info`, run as a user runs them.

mod attributes;
mod bad_input;
mod catchments;
mod coordinates;
mod domains;
mod draining;
mod encodings;
mod features;
mod interruptions;
mod layers;
mod making;
mod manual;
mod mosaics;
mod outputs;
mod pieces;
mod pog_parts;
mod remote;
mod rungs;
mod sandbox;
mod sizes;
mod sizing;
mod slips;
mod sources;
mod tables;
mod voids;
mod windows;
