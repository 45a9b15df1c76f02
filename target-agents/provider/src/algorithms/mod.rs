//! The algorithms that an agent can run: the table, filled in from the libraries.

mod absent;
mod classical;
mod definition;
mod families;
mod names;
mod parts;
mod row;
mod table;

use std::sync::LazyLock;

pub use absent::{Absent, absent};
pub(crate) use classical::Classical;
pub use classical::KeyType;
pub use definition::Registry;
pub(crate) use families::SLH_DSA;
pub use families::{Kind, Standing};
pub use names::fold;
pub(crate) use parts::{ClassicalPart, LENGTH_BYTES, PostQuantum};
pub use row::{Algorithm, Dtls};
pub(crate) use table::TABLE;

use crate::{Error, Result};

static ALL: LazyLock<Vec<Algorithm>> = LazyLock::new(|| TABLE.iter().map(Algorithm::new).collect());

/// Every algorithm, unavailable ones included.
pub fn all() -> &'static [Algorithm] {
    &ALL
}

/// Finds an algorithm by any of its names, ignoring case, `-` and `_`.
pub fn find(name: &str) -> Option<&'static Algorithm> {
    if let Some(as_spelt) = all().iter().find(|algorithm| algorithm.name == name) {
        return Some(as_spelt);
    }
    let wanted = fold(name);
    all()
        .iter()
        .find(|algorithm| algorithm.names().any(|known| fold(known) == wanted))
}

/// Finds the algorithm that certificates once named by this OID.
pub fn with_former_oid(oid: &str) -> Option<&'static Algorithm> {
    let mut rows = all().iter();
    rows.find(|algorithm| algorithm.definition.former_oids.contains(&oid))
}

/// Like [`find`], but says why there is nothing to run.
pub fn available(name: &str) -> Result<&'static Algorithm> {
    let algorithm = find(name).ok_or_else(|| Error::Unknown(name.to_owned()))?;
    match &algorithm.unavailable {
        Some(reason) => Err(Error::Unavailable {
            name: algorithm.name.clone(),
            reason: reason.clone(),
        }),
        None => Ok(algorithm),
    }
}
