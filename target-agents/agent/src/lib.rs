//! A DTLS endpoint that Aerorig drives and measures. `docs/agent.md` describes its protocol.

mod agent;
mod algorithms;
#[cfg(target_pointer_width = "32")]
mod atomics;
mod clock;
pub mod console;
mod endpoint;
mod error;
mod live;
mod meter;
mod pki;
mod protocol;
mod random;
mod warm_up;

pub use agent::Agent;
