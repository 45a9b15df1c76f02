//! What a side remembers from one connection to the next.

use std::ffi::{c_int, c_long};

use foreign_types::ForeignTypeRef;
use openssl::error::ErrorStack;
use openssl::ssl::{SslContextRef, SslRef, SslSession};
use openssl_sys as sys;
use serde::{Deserialize, Serialize};

use super::{Shortcuts, reused_key};
use crate::endpoint::config::Role;
use crate::error::{Error, Result};
use crate::protocol::Bytes;

const SSL_CTRL_GET_TLSEXT_TICKET_KEYS: c_int = 58;
const SSL_CTRL_SET_TLSEXT_TICKET_KEYS: c_int = 59;
/// A name of 16 bytes, then keys of 32 for HMAC and for AES.
const TICKET_KEYS_BYTES: usize = 80;

/// The result of the `save` command. All of it is secret.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    /// A client's session with its ticket, or the session that a server stores.
    session: Option<Bytes>,
    /// A server that stores no sessions keeps only the keys that open its tickets.
    ticket_keys: Option<Bytes>,
    pub(super) kex_seed: Option<String>,
}

impl Saved {
    pub fn take(ssl: &SslRef, shortcuts: &Shortcuts) -> Result<Self> {
        let mut saved = Self {
            kex_seed: reused_key::seed(ssl),
            ..Self::default()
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

    pub(super) fn restore(&self, ssl: &mut SslRef, role: Role) -> Result<()> {
        let damaged = |_| Error::bad_request("`earlier` is not what `save` gave");
        if let Some(Bytes(keys)) = &self.ticket_keys {
            let command = SSL_CTRL_SET_TLSEXT_TICKET_KEYS;
            copy_ticket_keys(ssl.ssl_context(), command, &mut keys.clone()).map_err(damaged)?;
        }
        if let Some(Bytes(der)) = &self.session {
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
