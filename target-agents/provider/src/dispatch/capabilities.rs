//! What the provider tells libssl: its groups and signature schemes, as in provider-base(7).

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use super::abi::{Callback, CallbackFunction, answer};
use super::params::{END, Param};
use super::provided;
use crate::algorithms::{Algorithm, Dtls, Kind};

const TLS_1_2: c_int = 0x0303;
const TLS_1_3: c_int = 0x0304;
const DTLS_1_2: c_int = 0xFEFD;
const NO_LIMIT: c_int = 0;

pub unsafe extern "C" fn get(
    _provider: *mut c_void,
    name: *const c_char,
    receive: CallbackFunction,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: OpenSSL passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    answer(|| {
        let kind = match &name.to_ascii_uppercase()[..] {
            b"TLS-GROUP" => Kind::Kex,
            b"TLS-SIGALG" => Kind::Signature,
            _ => return Ok(false),
        };
        let callback = Callback(receive, argument);
        Ok(provided()
            .map(|(_, algorithm)| algorithm)
            // OpenSSL's own provider declares ML-KEM's groups, whoever then does their work.
            .filter(|algorithm| algorithm.kind == kind && algorithm.definition.tls_name.is_none())
            .filter(|algorithm| !algorithm.dtls.is_empty())
            // SAFETY: OpenSSL passed this pair.
            .all(|algorithm| describe(algorithm, |list| unsafe { callback.call(list) })))
    })
}

fn describe(algorithm: &Algorithm, receive: impl FnOnce(&[Param]) -> bool) -> bool {
    let name = algorithm.key_type().name;
    let oid = CString::new(algorithm.oid.unwrap_or_default()).unwrap_or_default();
    let code_point = c_int::from(algorithm.code_point);
    let security_bits = algorithm.security_bits() as c_int;
    let mut list = match algorithm.kind {
        Kind::Kex => vec![
            Param::text(c"tls-group-name", name),
            Param::text(c"tls-group-name-internal", name),
            Param::text(c"tls-group-alg", name),
            Param::integer(c"tls-group-id", &code_point),
            Param::integer(c"tls-group-sec-bits", &security_bits),
            Param::integer(c"tls-group-is-kem", &1),
        ],
        Kind::Signature => vec![
            Param::text(c"tls-sigalg-iana-name", name),
            Param::text(c"tls-sigalg-name", name),
            Param::text(c"tls-sigalg-oid", &oid),
            Param::integer(c"tls-sigalg-code-point", &code_point),
            Param::integer(c"tls-sigalg-sec-bits", &security_bits),
        ],
    };
    let (min_tls, max_tls, max_dtls) = if algorithm.dtls.contains(&Dtls::V1_3) {
        (TLS_1_3, NO_LIMIT, NO_LIMIT)
    } else {
        (TLS_1_2, TLS_1_2, DTLS_1_2)
    };
    list.extend([
        Param::integer(c"tls-min-tls", &min_tls),
        Param::integer(c"tls-max-tls", &max_tls),
        Param::integer(c"tls-min-dtls", &DTLS_1_2),
        Param::integer(c"tls-max-dtls", &max_dtls),
        END,
    ]);
    receive(&list)
}
