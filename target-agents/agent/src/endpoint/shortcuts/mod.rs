//! Has OpenSSL take the shortcuts that an endpoint's settings ask for.
//!
//! docs/results/budgets.md says what each gives up.

mod compression;
mod psk;
mod raw_keys;
mod reused_key;
mod saved;

use openssl::ssl::{SslContextBuilder, SslOptions, SslRef};

pub use self::raw_keys::explain_mismatch;
pub use self::saved::save;
use super::config::{Config, Shortcuts};
use super::policy::Policy;
use super::{negotiated, resumption};
use crate::algorithms::{self, Kind};
use crate::error::Result;

const SSL_OP_ALLOW_NO_DHE_KEX: u64 = 1 << 10;
const SSL_OP_PREFER_NO_DHE_KEX: u64 = 1 << 35;

/// Sets up the shortcuts that belong to the context. Call it last: it overrides other settings.
pub fn configure(context: &mut SslContextBuilder, config: &Config, policy: &Policy) -> Result<()> {
    let shortcuts = &config.shortcuts;
    if shortcuts.stored_sessions {
        resumption::store_sessions(context, config.role)?;
    }
    if shortcuts.skip_kex {
        let options = SSL_OP_ALLOW_NO_DHE_KEX | SSL_OP_PREFER_NO_DHE_KEX;
        context.set_options(SslOptions::from_bits_retain(options));
    }
    if let Some(name) = &shortcuts.decoy {
        let decoy = config.algorithm(name, Kind::Kex)?;
        context.set_groups_list(&format!("{}:{}", decoy.tls_name, policy.group_list()))?;
    }
    if shortcuts.raw_keys {
        raw_keys::configure(context, config)?;
    }
    if shortcuts.compress {
        compression::configure(context, config)?;
    }
    Ok(())
}

/// Sets up the shortcuts that belong to the connection, before its handshake starts.
pub fn attach(ssl: &mut SslRef, config: &Config, policy: &Policy) -> Result<()> {
    let shortcuts = &config.shortcuts;
    saved::restore(ssl, &shortcuts.earlier, config.role)?;
    if let Some(psk) = &shortcuts.psk {
        psk::attach(ssl, psk, &policy.suite_list())?;
    }
    if shortcuts.raw_keys {
        raw_keys::pin(ssl, config)?;
    }
    if shortcuts.reuse_kex_key {
        let kex = algorithms::find(&config.kex[0], Kind::Kex)?;
        reused_key::attach(ssl, kex, shortcuts.earlier.kex_seed.as_deref())?;
    }
    Ok(())
}

/// Whether the server chose the decoy. OpenSSL wouldn't refuse that: its client accepts any group
/// that it has sent a share for.
pub fn used_decoy(ssl: &SslRef, shortcuts: &Shortcuts) -> bool {
    shortcuts.decoy.is_some() && negotiated::kex(ssl) == shortcuts.decoy.as_deref()
}
