//! What can go wrong.

use openssl::error::ErrorStack;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("no algorithm is named {0:?}")]
    Unknown(String),
    #[error("{name} is unavailable: {reason}")]
    Unavailable { name: String, reason: String },
    /// An argument, key or message that can't be used.
    #[error("{0}")]
    Invalid(&'static str),
    #[error(transparent)]
    Liboqs(#[from] aerorig_liboqs::Error),
    #[error("OpenSSL: {0}")]
    OpenSsl(#[from] ErrorStack),
    #[error("bad DER: {0}")]
    Der(#[from] pkcs8::der::Error),
}
