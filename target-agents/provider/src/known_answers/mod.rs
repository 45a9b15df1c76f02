//! Known-answer tests that run on the target. Every expected value comes from outside this code.

mod classical;
mod exchange;
mod generators;
mod published;
mod signature;
mod slh_dsa;

use serde::Serialize;

use crate::algorithms::{self, Kind};
use crate::{Result, load};

#[derive(Debug, Serialize)]
pub struct KnownAnswers {
    pub passed: bool,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    /// Where the expected value comes from.
    pub source: String,
}

impl Check {
    /// An operation that fails has not given the known answer either, and its name says why.
    fn new(name: String, source: &str, test: impl FnOnce() -> Result<bool>) -> Self {
        let (name, passed) = match test() {
            Ok(passed) => (name, passed),
            Err(error) => (format!("{name} ({error})"), false),
        };
        Self {
            name,
            passed,
            source: source.to_owned(),
        }
    }
}

/// Tests each half of the algorithm, and then the whole as a handshake would call it.
///
/// It costs about as much as both sides of one handshake.
pub fn known_answers(name: &str) -> Result<KnownAnswers> {
    load()?;
    let algorithm = algorithms::available(name)?;
    let checks = match algorithm.kind {
        Kind::Kex => exchange::checks(algorithm)?,
        Kind::Signature => signature::checks(algorithm)?,
    };
    Ok(KnownAnswers {
        passed: checks.iter().all(|check| check.passed),
        checks,
    })
}
