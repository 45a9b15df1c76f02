//! Ways to shorten a handshake. docs/shortcuts.md says what each gives up.

mod compression;
mod psk;
mod raw_keys;
mod reused_key;
mod saved;

use openssl::ssl::{SslContextBuilder, SslOptions, SslRef, SslSessionCacheMode};
use serde::Deserialize;

use self::psk::Psk;
pub use self::raw_keys::{explain_mismatch, peer_raw_key};
pub use self::saved::Saved;
use super::config::{Config, Role, Version};
use super::context::SESSION_CONTEXT;
use super::negotiated;
use super::policy::Policy;
use crate::algorithms::{self, Kind};
use crate::error::{Result, require};

const SSL_OP_ALLOW_NO_DHE_KEX: u64 = 1 << 10;
const SSL_OP_PREFER_NO_DHE_KEX: u64 = 1 << 35;

/// The `shortcuts` of the `open` command.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shortcuts {
    /// What `save` gave for this side's last connection.
    earlier: Saved,
    stored_sessions: bool,
    psk: Option<Psk>,
    /// Does without a key exchange where there is a pre-shared key or a session to resume.
    skip_kex: bool,
    /// A client's first key share is for this, which it never lets a handshake use.
    decoy: Option<String>,
    raw_keys: bool,
    compress: bool,
    reuse_kex_key: bool,
}

impl Shortcuts {
    pub fn check(&self, config: &Config) -> Result<()> {
        for (name, wanted) in [
            ("psk", self.psk.is_some()),
            ("skip_kex", self.skip_kex),
            ("decoy", self.decoy.is_some()),
            ("compress", self.compress),
        ] {
            require!(
                !wanted || config.dtls == Version::Dtls13,
                "{name} needs DTLS 1.3"
            );
        }
        require!(
            !self.reuse_kex_key || (config.dtls == Version::Dtls12 && config.role == Role::Server),
            "reuse_kex_key is for a DTLS 1.2 server"
        );
        require!(
            self.decoy
                .as_ref()
                .is_none_or(|name| config.role == Role::Client && !config.kex.contains(name)),
            "a decoy is for a client, and must not be in kex"
        );
        require!(
            !self.raw_keys || config.peer_name.is_none(),
            "a raw key has no name, so peer_name must be null"
        );
        require!(
            config.role == Role::Client || config.key.is_some() || self.psk.is_some(),
            "a server needs a chain and a key, or a pre-shared key"
        );
        Ok(())
    }

    /// Amends a context that is otherwise complete.
    pub fn configure(
        &self,
        context: &mut SslContextBuilder,
        config: &Config,
        policy: &Policy,
    ) -> Result<()> {
        if self.stored_sessions {
            // In DTLS 1.3 this doesn't stop tickets: it makes each the name of a cached session.
            context.set_options(SslOptions::NO_TICKET);
            if config.role == Role::Server {
                context.set_session_cache_mode(SslSessionCacheMode::SERVER);
                context.set_session_id_context(SESSION_CONTEXT)?;
            }
        }
        if self.skip_kex {
            let options = SSL_OP_ALLOW_NO_DHE_KEX | SSL_OP_PREFER_NO_DHE_KEX;
            context.set_options(SslOptions::from_bits_retain(options));
        }
        if let Some(name) = &self.decoy {
            let decoy = algorithms::for_dtls(name, Kind::Kex, config.dtls)?;
            context.set_groups_list(&format!("{}:{}", decoy.tls_name, policy.group_list()))?;
        }
        if self.raw_keys {
            raw_keys::configure(context, config)?;
        }
        if self.compress {
            compression::configure(context, config)?;
        }
        Ok(())
    }

    /// Amends a new connection.
    pub fn attach(&self, ssl: &mut SslRef, config: &Config, policy: &Policy) -> Result<()> {
        self.earlier.restore(ssl, config.role)?;
        if let Some(psk) = &self.psk {
            psk.attach(ssl, &policy.suite_list())?;
        }
        if self.raw_keys {
            raw_keys::pin(ssl, config)?;
        }
        if self.reuse_kex_key {
            let kex = algorithms::find(&config.kex[0], Kind::Kex)?;
            reused_key::attach(ssl, kex, self.earlier.kex_seed.as_deref())?;
        }
        Ok(())
    }

    /// OpenSSL's client accepts any group that it has sent a share for.
    pub fn fell_for_decoy(&self, ssl: &SslRef) -> bool {
        self.decoy.is_some() && negotiated::kex(ssl) == self.decoy.as_deref()
    }
}
