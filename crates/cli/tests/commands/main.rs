//! `rasputin mesh` and `rasputin info`, run as a user runs them.

mod bad_input;
mod coordinates;
mod outputs;
mod sandbox;
mod sizes;
