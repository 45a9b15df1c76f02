//! Which algorithms an endpoint offers, and which it lets a handshake use.
//!
//! The two differ in DTLS 1.2, where one list of groups covers both the key exchange and the
//! curves of ECDSA certificates. A curve that is listed only for a certificate must never stand
//! in for a KEM, so OpenSSL's security callback vetoes it, on both sides.

use std::ffi::{c_int, c_void};
use std::sync::{LazyLock, OnceLock};

use foreign_types::ForeignTypeRef;
use openssl::ex_data::Index;
use openssl::pkey::{Id, PKeyRef, Public};
use openssl::ssl::{Ssl, SslCipherRef, SslRef, cipher_name};
use openssl_sys::{SSL, SSL_CTX};

use super::config::{Config, Role};
use super::ffi;
use crate::algorithms::{self, Algorithm, Kind};
use crate::dtls_version::Version;
use crate::error::{Error, Result, require};
use crate::pki::Credentials;

/// Among the names of signatures, it stands for those that the table offers by default.
const DEFAULT_OFFER: &str = "default";
const DTLS13_SUITE: &str = "TLS_AES_256_GCM_SHA384";
const ECDHE_SUITES: [&str; 2] = [
    "ECDHE-ECDSA-AES256-GCM-SHA384",
    "ECDHE-RSA-AES256-GCM-SHA384",
];
const DHE_SUITE: &str = "DHE-RSA-AES256-GCM-SHA384";

static SLOT: LazyLock<Index<Ssl, Policy>> =
    LazyLock::new(|| Ssl::new_ex_index().expect("out of memory"));

pub struct Policy {
    dtls: Version,
    kex: Vec<&'static Algorithm>,
    accepted_signatures: Vec<&'static Algorithm>,
    /// None without a certificate, or with a user's whose key isn't in the table.
    own_signature: Option<&'static Algorithm>,
    /// By OpenSSL's names.
    suites: Vec<&'static str>,
    /// The finite field that a DTLS 1.2 handshake has used without naming it.
    finite_field_used: OnceLock<&'static Algorithm>,
}

impl Policy {
    pub fn new(config: &Config, credentials: Option<&Credentials>) -> Result<Self> {
        let find = |name: &String| config.algorithm(name, Kind::Kex);
        let kex = config.kex.iter().map(find).collect::<Result<Vec<_>>>()?;
        let accepted_signatures = accepted_signatures(config)?;
        let own_signature = credentials
            .and_then(|credentials| algorithms::of_key(&credentials.key, Kind::Signature));
        if let Some(own) = own_signature {
            config.algorithm(&own.name, Kind::Signature)?;
        }
        if config.dtls == Version::Dtls12
            && config.role == Role::Server
            && kex.iter().all(|kex| algorithms::is_finite_field(kex))
            && credentials
                .is_some_and(|credentials| !matches!(credentials.key.id(), Id::RSA | Id::RSA_PSS))
        {
            return Err(Error::Unsupported(format!(
                "in {} 1.2, a finite-field key exchange needs an RSA certificate",
                config.protocol.name()
            )));
        }
        let suites = match &config.cipher_suite {
            Some(name) => vec![named_suite(name, config)?],
            None => default_suites(&kex, config.dtls),
        };
        Ok(Self {
            dtls: config.dtls,
            kex,
            accepted_signatures,
            own_signature,
            suites,
            finite_field_used: OnceLock::new(),
        })
    }

    /// The key exchanges in order, then in DTLS 1.2 the curves that certificates may have.
    pub fn group_list(&self) -> String {
        let mut groups: Vec<_> = self.kex.iter().map(|kex| &kex.tls_name[..]).collect();
        if self.dtls == Version::Dtls12 {
            let signatures = self.accepted_signatures.iter().chain(&self.own_signature);
            groups.extend(signatures.filter_map(|signature| algorithms::ecdsa_curve(signature)));
        }
        // OpenSSL drops the repeats.
        groups.join(":")
    }

    /// The finite field for a DTLS 1.2 client that offers DHE but lists none, as older ones do.
    pub fn unnamed_finite_field(&self) -> Option<&'static Algorithm> {
        let field = self.kex.iter().find(|kex| algorithms::is_finite_field(kex));
        field.filter(|_| self.dtls == Version::Dtls12).copied()
    }

    pub fn suite_list(&self) -> String {
        self.suites.join(":")
    }

    pub fn accepted_scheme_list(&self) -> String {
        let signatures = self.accepted_signatures.iter();
        let schemes: Vec<_> = signatures
            .map(|each| each.schemes(self.dtls.into()))
            .collect();
        // OpenSSL drops the repeats.
        schemes.join(":")
    }

    /// DTLS 1.2 would otherwise let a P-384 key sign under the scheme of P-256, with its hash.
    pub fn own_scheme_list(&self) -> Option<String> {
        self.own_signature
            .map(|own| own.schemes(self.dtls.into()).into())
    }

    /// Has `ssl` refuse a handshake that this policy doesn't allow.
    pub fn enforce(self, ssl: &mut SslRef) {
        ssl.set_ex_data(*SLOT, self);
        // SAFETY: `ssl` is live.
        unsafe { ffi::SSL_set_security_callback(ssl.as_ptr(), is_allowed) };
    }

    fn allows_group(&self, code_point: u16) -> bool {
        self.kex.iter().any(|kex| kex.code_point == code_point)
    }

    /// DTLS 1.2 sends a finite field's parameters, and no name for them.
    fn allows_finite_field(&self, key: &PKeyRef<Public>) -> bool {
        let field = algorithms::of_key(key, Kind::Kex);
        let allowed = field.filter(|field| self.allows_group(field.code_point));
        allowed.is_some_and(|field| self.finite_field_used.get_or_init(|| field).name == field.name)
    }
}

/// The finite field that `ssl` has used without naming it, if any.
pub fn finite_field_used(ssl: &SslRef) -> Option<&'static Algorithm> {
    ssl.ex_data(*SLOT)?.finite_field_used.get().copied()
}

fn accepted_signatures(config: &Config) -> Result<Vec<&'static Algorithm>> {
    let mut accepted = Vec::new();
    for name in config
        .signatures
        .as_deref()
        .unwrap_or(&[DEFAULT_OFFER.into()])
    {
        if name == DEFAULT_OFFER {
            let rows = algorithms::of_kind(Kind::Signature).filter(|row| row.in_default_offer());
            accepted.extend(rows.filter(|row| algorithms::runs_in(row, config.dtls)));
        } else {
            accepted.push(config.algorithm(name, Kind::Signature)?);
        }
    }
    Ok(accepted)
}

fn default_suites(kex: &[&Algorithm], dtls: Version) -> Vec<&'static str> {
    if dtls == Version::Dtls13 {
        return vec![DTLS13_SUITE];
    }
    let mut suites = Vec::new();
    for kex in kex {
        let fitting: &[&str] = match algorithms::is_finite_field(kex) {
            true => &[DHE_SUITE],
            false => &ECDHE_SUITES,
        };
        if !suites.contains(&fitting[0]) {
            suites.extend(fitting);
        }
    }
    suites
}

fn named_suite(iana_name: &str, config: &Config) -> Result<&'static str> {
    const UNKNOWN: &str = "(NONE)";
    let name = match iana_name.contains('\0') {
        true => UNKNOWN,
        false => cipher_name(iana_name),
    };
    require!(
        name != UNKNOWN,
        "{iana_name:?} is not the IANA name of a cipher suite in this build"
    );
    let is_for_dtls13 = !iana_name.contains("_WITH_");
    require!(
        is_for_dtls13 == (config.dtls == Version::Dtls13),
        "{iana_name} is not a cipher suite of {} {}",
        config.protocol.name(),
        config.dtls.name()
    );
    // Any other kind would go round the chosen key exchange, or round the certificate.
    let kinds = ["TLS_ECDHE_ECDSA_", "TLS_ECDHE_RSA_", "TLS_DHE_RSA_"];
    if !is_for_dtls13 && !kinds.iter().any(|kind| iana_name.starts_with(kind)) {
        let message = format!("{iana_name} is not an ECDHE_ECDSA, ECDHE_RSA or DHE_RSA suite");
        return Err(Error::Unsupported(message));
    }
    Ok(name)
}

unsafe extern "C" fn is_allowed(
    ssl: *const SSL,
    context: *const SSL_CTX,
    operation: c_int,
    bits: c_int,
    nid: c_int,
    subject: *mut c_void,
    data: *mut c_void,
) -> c_int {
    // SAFETY: OpenSSL passes the live connection that this callback was set on, and a subject
    // of the type that the operation names: two bytes, a cipher or a key.
    unsafe {
        let connection = SslRef::from_ptr(ssl.cast_mut());
        let policy = connection.ex_data(*SLOT).expect("set with the callback");
        let allowed = match operation {
            ffi::SSL_SECOP_CURVE_SHARED => policy.allows_group(u16::from_be_bytes(*subject.cast())),
            ffi::SSL_SECOP_TMP_DH => policy.allows_finite_field(PKeyRef::from_ptr(subject.cast())),
            ffi::SSL_SECOP_CIPHER_CHECK => {
                let suite = SslCipherRef::from_ptr(subject.cast());
                policy.suites.contains(&suite.name())
            }
            _ => true,
        };
        // The context still has OpenSSL's own callback, which refuses weak keys and hashes.
        let stock = ffi::SSL_CTX_get_security_callback(connection.ssl_context().as_ptr());
        c_int::from(allowed && stock(ssl, context, operation, bits, nid, subject, data) != 0)
    }
}
