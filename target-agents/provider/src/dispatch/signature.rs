//! The entry points of provider-signature(7). As with Ed25519, a message is signed in one call.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

use pkcs8::der::Encode;

use super::abi::{Dispatch, dispatch_table, free, input, output, status};
use super::operation::{self, Operation};
use super::params::{self, END, List, Param};
use crate::Error;
use crate::keys::{Key, der};

const NEWCTX: c_int = 1;
const DIGEST_SIGN_INIT: c_int = 8;
const DIGEST_SIGN: c_int = 11;
const DIGEST_VERIFY_INIT: c_int = 12;
const DIGEST_VERIFY: c_int = 15;
const FREECTX: c_int = 16;
const GET_CTX_PARAMS: c_int = 18;
const GETTABLE_CTX_PARAMS: c_int = 19;

/// What X.509 writes as a certificate's signature algorithm.
const ALGORITHM_ID: &CStr = c"algorithm-id";

pub const FUNCTIONS: &[Dispatch] = dispatch_table![
    NEWCTX => operation::new_with_query,
    DIGEST_SIGN_INIT => begin,
    DIGEST_SIGN => sign,
    DIGEST_VERIFY_INIT => begin,
    DIGEST_VERIFY => verify,
    FREECTX => free::<Operation>,
    GET_CTX_PARAMS => get_params,
    GETTABLE_CTX_PARAMS => gettable_params,
];

unsafe extern "C" fn begin(
    operation: &mut Operation,
    digest_name: Option<&c_char>,
    key: Option<NonNull<Key>>,
    _params: List,
) -> c_int {
    status(|| {
        if digest_name.is_some_and(|&first_letter| first_letter != 0) {
            return Err(Error::Invalid(
                "this algorithm signs the message itself, and takes no digest",
            ));
        }
        // SAFETY: the key is that of the `EVP_PKEY_CTX`.
        unsafe { operation.begin(key) };
        Ok(())
    })
}

/// With no buffer, it only gives the longest length.
unsafe extern "C" fn sign(
    operation: &Operation,
    buffer: *mut u8,
    length: &mut usize,
    mut room: usize,
    message: *const u8,
    message_length: usize,
) -> c_int {
    status(|| {
        let key = operation.key()?;
        if buffer.is_null() {
            *length = key.algorithm.output_bytes;
            return Ok(());
        }
        // SAFETY: OpenSSL's caller gives a message of the length that it states.
        let signature = key.sign(unsafe { input(message, message_length) })?;
        // SAFETY: and likewise a buffer.
        unsafe { output(buffer, &mut room, signature.len()) }?.copy_from_slice(&signature);
        *length = signature.len();
        Ok(())
    })
}

unsafe extern "C" fn verify(
    operation: &Operation,
    signature: *const u8,
    signature_length: usize,
    message: *const u8,
    message_length: usize,
) -> c_int {
    // SAFETY: OpenSSL's caller gives buffers of the lengths that it states.
    let (message, signature) = unsafe {
        (
            input(message, message_length),
            input(signature, signature_length),
        )
    };
    status(|| operation.key()?.verify(message, signature))
}

extern "C" fn get_params(operation: &Operation, mut list: List) -> c_int {
    status(|| match list.request(ALGORITHM_ID) {
        Some(request) => {
            request.set_octets(&der::identifier(operation.key()?.algorithm)?.to_der()?)
        }
        None => Ok(()),
    })
}

extern "C" fn gettable_params(
    _operation: *mut c_void,
    _provider: *mut c_void,
) -> *const Param<'static> {
    static LIST: [Param; 2] = [Param::described(ALGORITHM_ID, params::OCTET_STRING), END];
    LIST.as_ptr()
}
