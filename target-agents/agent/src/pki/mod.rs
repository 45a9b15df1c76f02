//! Certificates and keys: those that the agent issues, and those that users bring.

mod credentials;
mod files;
mod import;
mod issue;
mod oids;
mod revoke;

pub use self::credentials::{Credentials, certificates_from_pem};
pub use self::import::import;
pub use self::issue::{Order, issue};
pub use self::revoke::{Revocation, revocation_lists, revoke};
