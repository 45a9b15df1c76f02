//! What a side remembers from one connection to the next.

use std::ffi::{c_int, c_long};

use foreign_types::ForeignTypeRef;
use openssl::error::ErrorStack;
use openssl::ssl::{SslContextRef, SslRef, SslSession};
use openssl_sys as sys;

use super::reused_key;
use crate::bytes::Bytes;
use crate::endpoint::config::{Role, Saved, Shortcuts};
use crate::error::{Error, Result};

const SSL_CTRL_GET_TLSEXT_TICKET_KEYS: c_int = 58;
const SSL_CTRL_SET_TLSEXT_TICKET_KEYS: c_int = 59;
/// A name of 16 bytes, then keys of 32 for HMAC and for AES.
const TICKET_KEYS_BYTES: usize = 80;

/// Reads from an established connection what the next one needs to be shorter.
pub fn save(ssl: &SslRef, shortcuts: &Shortcuts) -> Result<Saved> {
    let mut saved = Saved {
        kex_seed: reused_key::seed(ssl),
        ..Saved::default()
    };
    if ssl.is_server() && !shortcuts.stored_sessions {
        let mut keys = vec![0; TICKET_KEYS_BYTES];
        copy_ticket_keys(
            ssl.ssl_context(),
            SSL_CTRL_GET_TLSEXT_TICKET_KEYS,
            &mut keys,
        )?;
        saved.ticket_keys = Some(Bytes(keys));
    } else if let Some(session) = ssl.session() {
        saved.session = Some(Bytes(session.to_der()?));
    }
    Ok(saved)
}

/// Gives a new connection the ticket keys or the session of an earlier one.
pub fn restore(ssl: &mut SslRef, earlier: &Saved, role: Role) -> Result<()> {
    let damaged = |_| Error::bad_request("`earlier` is not what `save` gave");
    if let Some(Bytes(keys)) = &earlier.ticket_keys {
        let command = SSL_CTRL_SET_TLSEXT_TICKET_KEYS;
        copy_ticket_keys(ssl.ssl_context(), command, &mut keys.clone()).map_err(damaged)?;
    }
    if let Some(Bytes(der)) = &earlier.session {
        let session = SslSession::from_der(der).map_err(damaged)?;
        // SAFETY: the session has just been decoded, so it belongs to no other context.
        unsafe {
            match role {
                Role::Client => ssl.set_session(&session).map_err(damaged)?,
                Role::Server => _ = ssl.ssl_context().add_session(&session),
            }
        }
    }
    Ok(())
}

fn copy_ticket_keys(
    context: &SslContextRef,
    command: c_int,
    keys: &mut [u8],
) -> Result<(), ErrorStack> {
    let (length, keys) = (keys.len() as c_long, keys.as_mut_ptr().cast());
    // SAFETY: the context is live and has one connection. Both commands check the length.
    match unsafe { sys::SSL_CTX_ctrl(context.as_ptr(), command, length, keys) } {
        1 => Ok(()),
        _ => Err(ErrorStack::get()),
    }
}
