//! Signing and verifying one message.

use openssl::md::MdRef;
use openssl::md_ctx::MdCtx;
use openssl::pkey::{HasPublic, Id, PKeyRef, Private};
use openssl::pkey_ctx::PkeyCtxRef;
use openssl::rsa::Padding;
use openssl::sign::RsaPssSaltlen;

use super::key::set_param;
use crate::Result;
use crate::dispatch::params::Param;

pub struct Signing(MdCtx);

impl Signing {
    pub fn new(key: &PKeyRef<Private>, digest: Option<&MdRef>) -> Result<Self> {
        let mut context = MdCtx::new()?;
        pad_as_tls(key, context.digest_sign_init(digest, key)?)?;
        Ok(Self(context))
    }

    /// For SLH-DSA, with no random bytes in the signature.
    pub(crate) fn deterministic(key: &PKeyRef<Private>) -> Result<Self> {
        let mut context = MdCtx::new()?;
        let inner = context.digest_sign_init(None, key)?;
        set_param(inner, Param::integer(c"deterministic", &1))?;
        Ok(Self(context))
    }

    pub fn sign(&mut self, message: &[u8]) -> Result<Vec<u8>> {
        let mut signature = Vec::new();
        self.0.digest_sign_to_vec(message, &mut signature)?;
        Ok(signature)
    }
}

pub struct Verifying(MdCtx);

impl Verifying {
    pub fn new<T: HasPublic>(key: &PKeyRef<T>, digest: Option<&MdRef>) -> Result<Self> {
        let mut context = MdCtx::new()?;
        pad_as_tls(key, context.digest_verify_init(digest, key)?)?;
        Ok(Self(context))
    }

    /// A signature that OpenSSL can't even parse is just a wrong one.
    pub fn accepts(&mut self, message: &[u8], signature: &[u8]) -> bool {
        self.0.digest_verify(message, signature).unwrap_or(false)
    }
}

/// An RSA key signs a handshake with PSS, and a salt as long as the hash (RFC 8446, 4.2.3).
fn pad_as_tls<T>(key: &PKeyRef<T>, context: &mut PkeyCtxRef<T>) -> Result<()> {
    if matches!(key.id(), Id::RSA | Id::RSA_PSS) {
        context.set_rsa_padding(Padding::PKCS1_PSS)?;
        context.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH)?;
    }
    Ok(())
}
