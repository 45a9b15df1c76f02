//! The lists of algorithms that the provider offers for each operation.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use seq_macro::seq;

use super::abi::Dispatch;
use super::{decoder, encoder, kem, key_management, provided, signature};
use crate::algorithms::{Algorithm, Kind, TABLE};

// `OSSL_OP_` numbers.
const KEYMGMT: c_int = 10;
const SIGNATURE: c_int = 12;
const KEM: c_int = 14;
const ENCODER: c_int = 20;
const DECODER: c_int = 21;

const PROPERTIES: &CStr = c"provider=aerorig";

/// Properties and functions.
type Implementation = (&'static CStr, &'static [Dispatch]);

/// The implementations that are compiled once for each line of the table.
struct PerRow {
    key_management: &'static [Dispatch],
    decoders: [Implementation; 2],
}

const PER_ROW: &[PerRow] = seq!(ROW in 0..144 {
    &[#(PerRow { key_management: key_management::functions::<ROW>(), decoders: decoder::decoders::<ROW>() },)*]
});
const _: () = assert!(TABLE.len() <= PER_ROW.len(), "lengthen PER_ROW");

/// `OSSL_ALGORITHM`.
#[repr(C)]
pub struct Offer {
    names: *const c_char,
    properties: *const c_char,
    functions: *const Dispatch,
    description: *const c_char,
}

// SAFETY: all that it points to is constant, and lasts as long as the program.
unsafe impl Send for Offer {}
// SAFETY: as above.
unsafe impl Sync for Offer {}

static OFFERS: LazyLock<[(c_int, Vec<Offer>); 5]> = LazyLock::new(|| {
    [KEYMGMT, SIGNATURE, KEM, ENCODER, DECODER].map(|operation| (operation, offers(operation)))
});

pub extern "C" fn query(
    _provider: *mut c_void,
    operation: c_int,
    no_cache: &mut c_int,
) -> *const Offer {
    *no_cache = 0;
    OFFERS
        .iter()
        .find(|(number, _)| *number == operation)
        .map_or(ptr::null(), |(_, offers)| offers.as_ptr())
}

fn offers(operation: c_int) -> Vec<Offer> {
    let mut offers = Vec::new();
    for (row, algorithm) in provided() {
        for (properties, functions) in implementations(operation, algorithm.kind, &PER_ROW[row]) {
            offers.push(Offer {
                names: names(algorithm).into_raw(),
                properties: properties.as_ptr(),
                functions: functions.as_ptr(),
                description: ptr::null(),
            });
        }
    }
    offers.push(Offer {
        names: ptr::null(),
        properties: ptr::null(),
        functions: ptr::null(),
        description: ptr::null(),
    });
    offers
}

/// A KEM's keys are ephemeral, so only signature keys have encodings.
fn implementations(operation: c_int, kind: Kind, row: &PerRow) -> Vec<Implementation> {
    match (operation, kind) {
        (KEYMGMT, _) => vec![(PROPERTIES, row.key_management)],
        (KEM, Kind::Kex) => vec![(PROPERTIES, kem::FUNCTIONS)],
        (SIGNATURE, Kind::Signature) => vec![(PROPERTIES, signature::FUNCTIONS)],
        (ENCODER, Kind::Signature) => encoder::ENCODERS.to_vec(),
        (DECODER, Kind::Signature) => row.decoders.to_vec(),
        _ => Vec::new(),
    }
}

fn names(algorithm: &Algorithm) -> CString {
    let name = algorithm.key_type().name.to_bytes();
    let oids = algorithm.oid.iter().chain(algorithm.definition.former_oids);
    let mut names = vec![name];
    names.extend(oids.map(|oid| oid.as_bytes()));
    CString::new(names.join(&b':')).unwrap_or_default()
}
