//! The table of algorithms, and an OpenSSL provider for those that liboqs supplies.
//!
//! Call [`load`] once, and run on a thread with [`STACK_BYTES`] of stack.

pub mod algorithms;
mod dispatch;
mod error;
pub mod evp;
mod keys;
mod known_answers;
mod speed;

pub use aerorig_liboqs::STACK_BYTES;
pub use aerorig_liboqs::random::use_openssl as use_openssl_random;
pub use aerorig_liboqs::version as liboqs_version;

pub use dispatch::load;
pub use error::{Error, Result};
pub use known_answers::{Check, KnownAnswers, known_answers};
pub use speed::{Clocks, Speed, Timing, speed, thread_cpu_time};
