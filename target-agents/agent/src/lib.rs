//! A DTLS endpoint that Aerorig drives and measures. `docs/agent.md` describes its protocol.

mod agent;
mod algorithms;
mod clock;
mod endpoint;
mod error;
mod live;
mod meter;
mod pki;
mod protocol;
mod random;
mod rehearsal;
mod warm_up;

pub use aerorig_console as console;
pub use agent::Agent;
