//! How a server lets a client resume a session: with tickets, or from sessions that it stores.

use openssl::ssl::{SslContextBuilder, SslOptions, SslSessionCacheMode};

use super::config::{Config, Role};
use crate::error::Result;

/// OpenSSL's label for the application that a session belongs to. A server that verifies clients
/// neither stores nor resumes a session without one.
const SESSION_ID_CONTEXT: &[u8] = b"aerorig";

/// Sets the number of tickets. Each holds its whole session, so the server stores nothing.
pub fn set_tickets(context: &mut SslContextBuilder, config: &Config) -> Result<()> {
    context.set_session_cache_mode(SslSessionCacheMode::OFF);
    context.set_num_tickets(config.tickets)?;
    if config.tickets == 0 {
        context.set_options(SslOptions::NO_TICKET);
    } else if config.role == Role::Server && config.verify_peer {
        // Without this, a server that verifies clients issues no ticket in DTLS 1.3.
        context.set_session_id_context(SESSION_ID_CONTEXT)?;
    }
    Ok(())
}

/// Has the server store its sessions instead. Call it after `set_tickets`.
pub fn store_sessions(context: &mut SslContextBuilder, role: Role) -> Result<()> {
    // In DTLS 1.3 this doesn't stop tickets: it makes each the name of a cached session.
    context.set_options(SslOptions::NO_TICKET);
    if role == Role::Server {
        context.set_session_cache_mode(SslSessionCacheMode::SERVER);
        context.set_session_id_context(SESSION_ID_CONTEXT)?;
    }
    Ok(())
}
