//! A DTLS and TLS endpoint that Aerorig drives and measures. `docs/design/agent.md` has its protocol.
//!
//! The modules form layers, and a module imports only from those listed after it. A test refuses
//! any import cycle.
//!
//! 1. `agent`, `protocol`: reading commands and carrying them out.
//! 2. `live`, `warm_up`, `rehearsal`: ways to run endpoints, other than step by step from the rig.
//! 3. `endpoint`: one side of a connection.
//! 4. `pki`: certificates, private keys and revocation lists.
//! 5. `algorithms`, `key_type`, `dtls_version`: which algorithm a name or a key stands for, and
//!    which version can carry it.
//! 6. `clock`, `random`, `portable`, `meter`: the time, randomness and CPU features that OpenSSL is
//!    given, and what it costs.
//! 7. `bytes`, `error`: types that the other layers share.

mod agent;
mod algorithms;
mod bytes;
mod clock;
mod dtls_version;
mod endpoint;
mod error;
mod key_type;
mod live;
mod meter;
mod pki;
pub mod portable;
mod protocol;
mod random;
mod rehearsal;
mod warm_up;

pub use aerorig_console as console;
pub use agent::Agent;
