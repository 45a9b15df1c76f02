//! Each harness takes any bytes, and panics if what it drives breaks a promise.

pub mod agent;
pub mod console;
pub mod partition;
