//! The agent through its protocol, with both endpoints in this process. `layers` reads its source.

mod certificates;
mod costs;
mod finite_field;
mod handshakes;
mod import;
mod key_update;
mod layers;
mod loss;
mod pair;
mod policy;
mod repeatability;
mod requests;
mod revocation;
mod rig;
mod stock_peer;
mod tls;
