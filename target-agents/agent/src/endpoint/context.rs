//! Turns an endpoint's configuration into an OpenSSL context.

use std::ffi::{CString, c_int, c_long};
use std::ptr;

use aerorig_provider::evp::Key;
use openssl::dh::Dh;
use openssl::error::ErrorStack;
use openssl::rand::rand_bytes;
use openssl::ssl::{SslContext, SslContextBuilder, SslMethod, SslMode, SslOptions};
use openssl_sys as sys;

use super::config::{Config, Role};
use super::policy::Policy;
use super::{ffi, observer, resumption, shortcuts, verification};
use crate::dtls_version::{Protocol, Version};
use crate::error::{Error, Result, reasons};
use crate::pki::Credentials;

/// A record's plaintext may be 2^14 bytes (RFC 8446, 5.1). But OpenSSL 4.1's DTLS 1.3 receiver
/// counts the inner content type too, and so refuses a full record.
pub const LARGEST_RECORD_BYTES: usize = (1 << 14) - 1;
/// The most that a handshake message's length field can say. OpenSSL's default, 100 kB, is too
/// little for UOV certificates and Classic McEliece keys.
const LARGEST_MESSAGE_BYTES: c_long = (1 << 24) - 1;
/// The size of the cookie of `openssl s_server`, an HMAC-SHA-1.
const COOKIE_BYTES: usize = 20;

pub fn build(
    config: &Config,
    policy: &Policy,
    credentials: Option<Credentials>,
) -> Result<SslContext> {
    let mut context = SslContextBuilder::new(match config.protocol {
        Protocol::Dtls => SslMethod::dtls(),
        Protocol::Tls => SslMethod::tls(),
    })?;
    for bound in [
        sys::SSL_CTRL_SET_MIN_PROTO_VERSION,
        sys::SSL_CTRL_SET_MAX_PROTO_VERSION,
    ] {
        set_number(
            &mut context,
            bound,
            config.dtls.code(config.protocol).into(),
        )?;
    }
    set_number(
        &mut context,
        ffi::SSL_CTRL_SET_MAX_CERT_LIST,
        LARGEST_MESSAGE_BYTES,
    )?;
    if config.protocol == Protocol::Dtls {
        let largest = LARGEST_RECORD_BYTES as c_long;
        set_number(&mut context, ffi::SSL_CTRL_SET_MAX_SEND_FRAGMENT, largest)?;
    }
    let uncompressed =
        ffi::SSL_OP_NO_TX_CERTIFICATE_COMPRESSION | ffi::SSL_OP_NO_RX_CERTIFICATE_COMPRESSION;
    context.set_options(
        SslOptions::NO_QUERY_MTU
            | SslOptions::NO_RENEGOTIATION
            | SslOptions::from_bits_retain(uncompressed),
    );
    context.set_keylog_callback(observer::on_key);

    set_algorithms(&mut context, config, policy)?;
    if let Some(credentials) = credentials {
        set_credentials(&mut context, credentials).map_err(|stack| {
            Error::bad_request(format!("the chain can't be used: {}", reasons(&stack)))
        })?;
    }
    verification::configure(&mut context, config)?;
    resumption::set_tickets(&mut context, config)?;
    if config.cookie && config.role == Role::Server {
        require_cookie(&mut context)?;
    }
    shortcuts::configure(&mut context, config, policy)?;
    Ok(context.build())
}

fn set_algorithms(context: &mut SslContextBuilder, config: &Config, policy: &Policy) -> Result<()> {
    context.set_groups_list(&policy.group_list())?;
    if !(config.offer_all_suites && config.role == Role::Client) {
        match config.dtls {
            Version::Dtls12 => context.set_cipher_list(&policy.suite_list())?,
            Version::Dtls13 => context.set_ciphersuites(&policy.suite_list())?,
        }
    }
    if let Some(finite_field) = policy.unnamed_finite_field()
        && config.role == Role::Server
    {
        let key = Key::generate(finite_field.key_type())?.pkey().dh()?;
        let (prime, generator) = (key.prime_p().to_owned()?, key.generator().to_owned()?);
        context.set_tmp_dh(&*Dh::from_pqg(prime, None, generator)?)?;
    }
    // OpenSSL has one list for the server's signature, and one for the client's.
    let (accepted, own) = (
        Some(policy.accepted_scheme_list()),
        policy.own_scheme_list(),
    );
    let (servers, clients) = match config.role {
        Role::Client => (accepted, own),
        Role::Server => (own, accepted),
    };
    if let Some(list) = servers {
        context.set_sigalgs_list(&list)?;
    }
    if let Some(list) = clients {
        set_client_schemes(context, list)?;
    }
    Ok(())
}

fn set_credentials(
    context: &mut SslContextBuilder,
    credentials: Credentials,
) -> Result<(), ErrorStack> {
    // Otherwise OpenSSL adds to the chain from the trusted certificates.
    context.set_mode(SslMode::NO_AUTO_CHAIN);
    context.set_certificate(&credentials.leaf)?;
    context.set_private_key(&credentials.key)?;
    let mut issuers = credentials.issuers.into_iter();
    issuers.try_for_each(|issuer| context.add_extra_chain_cert(issuer))
}

/// An endpoint has one peer and no address to bind the cookie to, so the cookie is simply random.
/// In DTLS 1.3 OpenSSL wraps it with the state of the handshake.
fn require_cookie(context: &mut SslContextBuilder) -> Result<()> {
    let mut cookie = [0; COOKIE_BYTES];
    rand_bytes(&mut cookie)?;
    context.set_options(SslOptions::COOKIE_EXCHANGE);
    context.set_cookie_generate_cb(move |_, buffer| {
        buffer[..COOKIE_BYTES].copy_from_slice(&cookie);
        Ok(COOKIE_BYTES)
    });
    context.set_cookie_verify_cb(move |_, returned| returned == cookie);
    Ok(())
}

fn set_number(context: &mut SslContextBuilder, command: c_int, value: c_long) -> Result<()> {
    // SAFETY: the context is live, and this file passes only commands that take no pointer.
    match unsafe { sys::SSL_CTX_ctrl(context.as_ptr(), command, value, ptr::null_mut()) } {
        0 => Err(ErrorStack::get().into()),
        _ => Ok(()),
    }
}

fn set_client_schemes(context: &mut SslContextBuilder, list: String) -> Result<()> {
    let list = CString::new(list).expect("the names come from the table of algorithms");
    let command = ffi::SSL_CTRL_SET_CLIENT_SIGALGS_LIST;
    // SAFETY: the context is live, and this command only reads the string, during the call.
    match unsafe { sys::SSL_CTX_ctrl(context.as_ptr(), command, 0, list.as_ptr() as *mut _) } {
        0 => Err(ErrorStack::get().into()),
        _ => Ok(()),
    }
}
