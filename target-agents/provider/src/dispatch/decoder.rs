//! The entry points of provider-decoder(7). They read DER; OpenSSL's own decoder unwraps PEM.

use std::ffi::{CStr, c_int, c_void};
use std::io::Read;

use aerorig_liboqs::Secret;
use pkcs8::der::{Decode, Header};

use super::abi::{Callback, CallbackFunction, Dispatch, answer, dispatch_table, free, object};
use super::encoder::{does_selection, structure};
use super::params::{END, Param};
use super::stream::Stream;
use crate::algorithms::{self, Algorithm};
use crate::keys::Key;
use crate::keys::der::Structure;

const NEWCTX: c_int = 1;
const FREECTX: c_int = 2;
const DOES_SELECTION: c_int = 10;
const DECODE: c_int = 11;

const OSSL_OBJECT_PKEY: c_int = 2;

/// A tag, and a length in its longest form.
const LONGEST_HEADER_BYTES: usize = 6;
/// No key in the table comes near this, and a false length mustn't claim the memory.
const LONGEST_KEY_BYTES: usize = 4 << 20;

/// The properties and functions of each decoder for line `ROW` of the table.
pub const fn decoders<const ROW: usize>() -> [(&'static CStr, &'static [Dispatch]); 2] {
    [
        (
            c"provider=aerorig,input=der,structure=SubjectPublicKeyInfo",
            functions::<ROW, false>(),
        ),
        (
            c"provider=aerorig,input=der,structure=PrivateKeyInfo",
            functions::<ROW, true>(),
        ),
    ]
}

const fn functions<const ROW: usize, const PRIVATE: bool>() -> &'static [Dispatch] {
    const {
        dispatch_table![
            NEWCTX => new::<ROW, PRIVATE>,
            FREECTX => free::<Decoder>,
            DOES_SELECTION => does_selection::<PRIVATE>,
            DECODE => decode,
        ]
    }
}

struct Decoder {
    algorithm: &'static Algorithm,
    structure: Structure,
}

extern "C" fn new<const ROW: usize, const PRIVATE: bool>(
    _provider: *mut c_void,
) -> Option<Box<Decoder>> {
    object(|| {
        Ok(Decoder {
            algorithm: &algorithms::all()[ROW],
            structure: structure(PRIVATE),
        })
    })
}

/// Succeeds without calling back when the input is for some other decoder.
unsafe extern "C" fn decode(
    decoder: &Decoder,
    stream: Stream,
    _selection: c_int,
    receive: CallbackFunction,
    argument: *mut c_void,
    _passphrase: *mut c_void,
    _passphrase_argument: *mut c_void,
) -> c_int {
    answer(|| {
        let Some(der) = read_one_value(stream) else {
            return Ok(true);
        };
        let Some(key) = Key::from_der(decoder.algorithm, decoder.structure, &der)? else {
            return Ok(true);
        };
        // Key management's `load` takes the key from here. If it doesn't, the key is dropped.
        let mut slot = Some(Box::new(key));
        let list = [
            Param::integer(c"type", &OSSL_OBJECT_PKEY),
            Param::text(c"data-type", decoder.algorithm.key_type().name),
            Param::reference(c"reference", &mut slot),
            END,
        ];
        // SAFETY: OpenSSL passed this pair.
        Ok(unsafe { Callback(receive, argument).call(&list) })
    })
}

/// Reads no further than the value's end, since the stream may hold more.
fn read_one_value(mut stream: Stream) -> Option<Secret> {
    let mut start = [0; LONGEST_HEADER_BYTES];
    let (header_bytes, header) = (1..=LONGEST_HEADER_BYTES).find_map(|count| {
        stream.read_exact(&mut start[count - 1..count]).ok()?;
        Some((count, Header::from_der(&start[..count]).ok()?))
    })?;
    let body_bytes = usize::try_from(header.length)
        .ok()
        .filter(|&bytes| bytes <= LONGEST_KEY_BYTES)?;
    let mut value = Secret::new(vec![0; header_bytes + body_bytes]);
    value[..header_bytes].copy_from_slice(&start[..header_bytes]);
    stream.read_exact(&mut value[header_bytes..]).ok()?;
    Some(value)
}
