//! Why a request was refused.

use std::fmt;

use openssl::error::ErrorStack;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "message", rename_all = "kebab-case")]
pub enum Error {
    /// The request is wrong in itself.
    BadRequest(String),
    /// The request makes sense, but this build or this version of DTLS can't do it.
    Unsupported(String),
    Internal(String),
}

impl Error {
    pub fn bad_request(message: impl fmt::Display) -> Self {
        Self::BadRequest(message.to_string())
    }
}

impl From<ErrorStack> for Error {
    fn from(stack: ErrorStack) -> Self {
        Self::Internal(format!("OpenSSL failed: {}", reasons(&stack)))
    }
}

impl From<aerorig_provider::Error> for Error {
    fn from(error: aerorig_provider::Error) -> Self {
        use aerorig_provider::Error::{Invalid, Unavailable, Unknown};
        match error {
            Unknown(_) | Invalid(_) => Self::bad_request(error),
            Unavailable { .. } => Self::Unsupported(error.to_string()),
            _ => Self::Internal(error.to_string()),
        }
    }
}

/// Refuses the request with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::BadRequest(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// OpenSSL's reasons in words, outermost first, without its codes and source lines.
pub fn reasons(stack: &ErrorStack) -> String {
    let errors = stack.errors().iter().rev();
    let mut reasons: Vec<&str> = errors.filter_map(|error| error.reason()).collect();
    reasons.dedup();
    if reasons.is_empty() {
        return "OpenSSL gave no reason".into();
    }
    reasons.join(": ")
}
