//! The messages between applications and the crypto partition, and the ports that carry them.
//!
//! Nothing here names a suite, or links cryptography. `docs/design/partition.md` has the formats.

mod message;
pub mod notice;
mod port;

pub use message::{LONGEST_PLAINTEXT_BYTES, Malformed, PORT_BYTES, Reply, Request};
pub use port::{Port, Received};
