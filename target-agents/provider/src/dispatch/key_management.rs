//! The entry points of provider-keymgmt(7).

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use super::abi::{
    Callback, CallbackFunction, Dispatch, SELECT_KEY_PAIR, SELECT_PRIVATE_KEY, SELECT_PUBLIC_KEY,
    answer, dispatch_table, free, object, status,
};
use super::params::{self, ENCODED_PUBLIC_KEY, END, List, PRIVATE_KEY, PUBLIC_KEY, Param};
use crate::algorithms::{self, Algorithm};
use crate::keys::{Key, Layout};
use crate::{Error, Result};

const NEW: c_int = 1;
const GEN_INIT: c_int = 2;
const GEN_SET_PARAMS: c_int = 4;
const GEN_SETTABLE_PARAMS: c_int = 5;
const GEN: c_int = 6;
const GEN_CLEANUP: c_int = 7;
const LOAD: c_int = 8;
const FREE: c_int = 10;
const GET_PARAMS: c_int = 11;
const GETTABLE_PARAMS: c_int = 12;
const SET_PARAMS: c_int = 13;
const SETTABLE_PARAMS: c_int = 14;
const HAS: c_int = 21;
const MATCH: c_int = 23;
const IMPORT: c_int = 40;
const IMPORT_TYPES: c_int = 41;
const EXPORT: c_int = 42;
const EXPORT_TYPES: c_int = 43;
const DUP: c_int = 44;

const BITS: &CStr = c"bits";
const SECURITY_BITS: &CStr = c"security-bits";
const MAX_SIZE: &CStr = c"max-size";
const MANDATORY_DIGEST: &CStr = c"mandatory-digest";

/// The functions for line `ROW` of the table. OpenSSL tells a function nothing of which algorithm
/// it was fetched for, so those that start from nothing are compiled once for each line.
pub const fn functions<const ROW: usize>() -> &'static [Dispatch] {
    const {
        dispatch_table![
            NEW => new::<ROW>,
            GEN_INIT => start_generating::<ROW>,
            GEN_SET_PARAMS => set_generation_params,
            GEN_SETTABLE_PARAMS => settable_generation_params,
            GEN => generate,
            GEN_CLEANUP => free::<Generation>,
            LOAD => load,
            FREE => free::<Key>,
            GET_PARAMS => get_params,
            GETTABLE_PARAMS => gettable_params,
            SET_PARAMS => set_params,
            SETTABLE_PARAMS => settable_params,
            HAS => has,
            MATCH => matches,
            IMPORT => import,
            IMPORT_TYPES => part_types,
            EXPORT => export,
            EXPORT_TYPES => part_types,
            DUP => duplicate,
        ]
    }
}

struct Generation {
    algorithm: &'static Algorithm,
    selection: c_int,
}

extern "C" fn new<const ROW: usize>(_provider: *mut c_void) -> Option<Box<Key>> {
    object(|| Ok(Key::empty(&algorithms::all()[ROW])))
}

extern "C" fn start_generating<const ROW: usize>(
    _provider: *mut c_void,
    selection: c_int,
    _params: List,
) -> Option<Box<Generation>> {
    object(|| {
        Ok(Generation {
            algorithm: &algorithms::all()[ROW],
            selection,
        })
    })
}

/// libssl always names the group, which says nothing new: each key type has only one.
extern "C" fn set_generation_params(_generation: &mut Generation, _params: List) -> c_int {
    1
}

extern "C" fn settable_generation_params(
    _generation: *mut c_void,
    _provider: *mut c_void,
) -> *const Param<'static> {
    static LIST: [Param; 2] = [Param::described(c"group", params::UTF8_STRING), END];
    LIST.as_ptr()
}

/// Asked for parameters alone, it gives an empty key, which libssl fills with the peer's share.
extern "C" fn generate(
    generation: &Generation,
    _progress: *mut c_void,
    _argument: *mut c_void,
) -> Option<Box<Key>> {
    object(|| match generation.selection & SELECT_KEY_PAIR {
        0 => Ok(Key::empty(generation.algorithm)),
        _ => Key::generate(generation.algorithm),
    })
}

/// Takes the key that this provider's decoder has just made.
extern "C" fn load(slot: &mut Option<Box<Key>>, _size: usize) -> Option<Box<Key>> {
    slot.take()
}

extern "C" fn get_params(key: &Key, mut list: List) -> c_int {
    status(|| {
        let algorithm = key.algorithm;
        for (name, value) in [
            (BITS, 8 * algorithm.public_key_bytes as c_int),
            (SECURITY_BITS, algorithm.security_bits() as c_int),
            (MAX_SIZE, algorithm.output_bytes as c_int),
        ] {
            if let Some(request) = list.request(name) {
                request.set_integer(value)?;
            }
        }
        // An empty name means that the message is signed as it is.
        if let Some(request) = list.request(MANDATORY_DIGEST) {
            request.set_text(c"")?;
        }
        for name in [PUBLIC_KEY, ENCODED_PUBLIC_KEY] {
            if let Some(request) = list.request(name) {
                request.set_octets(key.public()?)?;
            }
        }
        Ok(())
    })
}

extern "C" fn gettable_params(_provider: *mut c_void) -> *const Param<'static> {
    static LIST: [Param; 7] = [
        Param::described(BITS, params::INTEGER),
        Param::described(SECURITY_BITS, params::INTEGER),
        Param::described(MAX_SIZE, params::INTEGER),
        Param::described(MANDATORY_DIGEST, params::UTF8_STRING),
        Param::described(PUBLIC_KEY, params::OCTET_STRING),
        Param::described(ENCODED_PUBLIC_KEY, params::OCTET_STRING),
        END,
    ];
    LIST.as_ptr()
}

/// A private key that was read without its public part keeps its secret, and so becomes whole.
extern "C" fn set_params(key: &mut Key, list: List) -> c_int {
    status(|| {
        if let Some(share) = list.octets(ENCODED_PUBLIC_KEY)? {
            *key = match key.has_private() && !key.has_public() {
                true => pair(key.algorithm, share, &key.private()?)?,
                false => Key::from_public(key.algorithm, share)?,
            };
        }
        Ok(())
    })
}

extern "C" fn settable_params(_provider: *mut c_void) -> *const Param<'static> {
    static LIST: [Param; 2] = [
        Param::described(ENCODED_PUBLIC_KEY, params::OCTET_STRING),
        END,
    ];
    LIST.as_ptr()
}

extern "C" fn has(key: Option<&Key>, selection: c_int) -> c_int {
    key.is_some_and(|key| {
        (selection & SELECT_PUBLIC_KEY == 0 || key.has_public())
            && (selection & SELECT_PRIVATE_KEY == 0 || key.has_private())
    })
    .into()
}

extern "C" fn matches(one: &Key, other: &Key, selection: c_int) -> c_int {
    answer(|| {
        Ok(ptr::eq(one.algorithm, other.algorithm)
            && (selection & SELECT_KEY_PAIR == 0 || one.public()? == other.public()?))
    })
}

extern "C" fn import(key: &mut Key, selection: c_int, list: List) -> c_int {
    status(|| {
        let public = list
            .octets(PUBLIC_KEY)?
            .ok_or(Error::Invalid("the public key is missing"))?;
        *key = match list
            .octets(PRIVATE_KEY)?
            .filter(|_| selection & SELECT_PRIVATE_KEY != 0)
        {
            Some(private) => pair(key.algorithm, public, private)?,
            None => Key::from_public(key.algorithm, public)?,
        };
        Ok(())
    })
}

fn pair(algorithm: &'static Algorithm, public: &[u8], private: &[u8]) -> Result<Key> {
    let key = Key::from_private(
        algorithm,
        private,
        Some(Layout::of(algorithm).split(public)?.post_quantum),
    )?;
    if key.public()? != public {
        return Err(Error::Invalid("the classical half's keys aren't a pair"));
    }
    Ok(key)
}

unsafe extern "C" fn export(
    key: &Key,
    selection: c_int,
    receive: CallbackFunction,
    argument: *mut c_void,
) -> c_int {
    answer(|| {
        let wants_private = selection & SELECT_PRIVATE_KEY != 0 && key.has_private();
        let private = wants_private.then(|| key.private()).transpose()?;
        let mut list = vec![Param::octets(PUBLIC_KEY, key.public()?)];
        list.extend(
            private
                .as_ref()
                .map(|private| Param::octets(PRIVATE_KEY, private)),
        );
        list.push(END);
        // SAFETY: OpenSSL passed this pair.
        Ok(unsafe { Callback(receive, argument).call(&list) })
    })
}

extern "C" fn part_types(_selection: c_int) -> *const Param<'static> {
    static LIST: [Param; 3] = [
        Param::described(PUBLIC_KEY, params::OCTET_STRING),
        Param::described(PRIVATE_KEY, params::OCTET_STRING),
        END,
    ];
    LIST.as_ptr()
}

extern "C" fn duplicate(key: &Key, selection: c_int) -> Option<Box<Key>> {
    object(|| {
        if selection & SELECT_PRIVATE_KEY != 0 {
            Ok(key.clone())
        } else if selection & SELECT_PUBLIC_KEY != 0 && key.has_public() {
            Key::from_public(key.algorithm, key.public()?)
        } else {
            Ok(Key::empty(key.algorithm))
        }
    })
}
