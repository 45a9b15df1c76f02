//! The entry points of provider-encoder(7).

use std::ffi::{CStr, c_int, c_void};
use std::io::Write;

use aerorig_liboqs::Secret;
use pkcs8::der::pem::{self, LineEnding};

use super::abi::{
    Dispatch, SELECT_KEY_PAIR, SELECT_PRIVATE_KEY, SELECT_PUBLIC_KEY, dispatch_table, free, object,
    status,
};
use super::params::{self, END, List, Param};
use super::stream::Stream;
use crate::Error;
use crate::keys::Key;
use crate::keys::der::Structure;

const NEWCTX: c_int = 1;
const FREECTX: c_int = 2;
const SET_CTX_PARAMS: c_int = 5;
const SETTABLE_CTX_PARAMS: c_int = 6;
const DOES_SELECTION: c_int = 10;
const ENCODE: c_int = 11;

const CIPHER: &CStr = c"cipher";

/// Each encoder's properties and functions. One serves every algorithm, since a key knows its own.
pub const ENCODERS: [(&CStr, &[Dispatch]); 4] = [
    (
        c"provider=aerorig,output=der,structure=SubjectPublicKeyInfo",
        functions::<false, false>(),
    ),
    (
        c"provider=aerorig,output=pem,structure=SubjectPublicKeyInfo",
        functions::<false, true>(),
    ),
    (
        c"provider=aerorig,output=der,structure=PrivateKeyInfo",
        functions::<true, false>(),
    ),
    (
        c"provider=aerorig,output=pem,structure=PrivateKeyInfo",
        functions::<true, true>(),
    ),
];

const fn functions<const PRIVATE: bool, const PEM: bool>() -> &'static [Dispatch] {
    const {
        dispatch_table![
            NEWCTX => new::<PRIVATE, PEM>,
            FREECTX => free::<Encoder>,
            SET_CTX_PARAMS => set_params,
            SETTABLE_CTX_PARAMS => settable_params,
            DOES_SELECTION => does_selection::<PRIVATE>,
            ENCODE => encode,
        ]
    }
}

struct Encoder {
    structure: Structure,
    pem: bool,
}

pub const fn structure(private: bool) -> Structure {
    if private {
        Structure::PrivateKeyInfo
    } else {
        Structure::SubjectPublicKeyInfo
    }
}

/// The most secret part that is asked for decides. An empty selection asks for anything.
pub extern "C" fn does_selection<const PRIVATE: bool>(
    _provider: *mut c_void,
    selection: c_int,
) -> c_int {
    let fits = if PRIVATE {
        selection & SELECT_PRIVATE_KEY != 0
    } else {
        selection & SELECT_KEY_PAIR == SELECT_PUBLIC_KEY
    };
    (selection == 0 || fits).into()
}

extern "C" fn new<const PRIVATE: bool, const PEM: bool>(
    _provider: *mut c_void,
) -> Option<Box<Encoder>> {
    object(|| {
        Ok(Encoder {
            structure: structure(PRIVATE),
            pem: PEM,
        })
    })
}

/// Without this refusal, a caller who asked for encryption would get the key in the clear.
extern "C" fn set_params(_encoder: &mut Encoder, list: List) -> c_int {
    status(|| match list.gives(CIPHER) {
        true => Err(Error::Invalid("this provider doesn't encrypt keys")),
        false => Ok(()),
    })
}

extern "C" fn settable_params(_provider: *mut c_void) -> *const Param<'static> {
    static LIST: [Param; 2] = [Param::described(CIPHER, params::UTF8_STRING), END];
    LIST.as_ptr()
}

extern "C" fn encode(
    encoder: &Encoder,
    mut stream: Stream,
    key: Option<&Key>,
    _foreign_key: List,
    _selection: c_int,
    _passphrase: *mut c_void,
    _argument: *mut c_void,
) -> c_int {
    status(|| {
        let key = key.ok_or(Error::Invalid("the key belongs to another provider"))?;
        let mut bytes = key.to_der(encoder.structure)?;
        if encoder.pem {
            let text = pem::encode_string(encoder.structure.pem_label(), LineEnding::LF, &bytes);
            bytes = Secret::new(text.map_err(pkcs8::der::Error::from)?.into_bytes());
        }
        stream
            .write_all(&bytes)
            .map_err(|_| Error::Invalid("the key could not be written"))
    })
}
