//! The agent through its protocol, with both endpoints in this process.

mod certificates;
mod costs;
mod finite_field;
mod handshakes;
mod import;
mod loss;
mod pair;
mod policy;
mod repeatability;
mod requests;
mod rig;
mod stock_peer;
