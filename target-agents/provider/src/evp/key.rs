//! Making keys, and reading and writing their public shares.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use aerorig_liboqs::Secret;
use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::lib_ctx::LibCtxRef;
use openssl::pkey::{PKey, Private};
use openssl::pkey_ctx::{PkeyCtx, PkeyCtxRef};
use openssl_sys::{EVP_PKEY, EVP_PKEY_CTX, OSSL_LIB_CTX};

use super::{check, check_pointer};
use crate::Result;
use crate::algorithms::KeyType;
use crate::dispatch::params::{self, ENCODED_PUBLIC_KEY, PRIVATE_KEY, PUBLIC_KEY, Param};

unsafe extern "C" {
    fn EVP_PKEY_CTX_new_from_pkey(
        library: *mut OSSL_LIB_CTX,
        key: *mut EVP_PKEY,
        query: *const c_char,
    ) -> *mut EVP_PKEY_CTX;
    fn EVP_PKEY_dup(key: *mut EVP_PKEY) -> *mut EVP_PKEY;
    fn EVP_PKEY_CTX_set_group_name(context: *mut EVP_PKEY_CTX, name: *const c_char) -> c_int;
    fn EVP_PKEY_set1_encoded_public_key(
        key: *mut EVP_PKEY,
        share: *const u8,
        length: usize,
    ) -> c_int;
}

/// A key that may lack its private or its public part. OpenSSL refuses what it can't do.
#[derive(Clone)]
pub struct Key<'a> {
    pkey: PKey<Private>,
    /// None is the default library context, where [`load`](crate::load) puts the provider.
    library: Option<&'a LibCtxRef>,
}

/// Makes key pairs of one type.
pub struct Generator<'a> {
    context: PkeyCtx<()>,
    library: Option<&'a LibCtxRef>,
}

impl<'a> Generator<'a> {
    pub fn new(key_type: KeyType, library: Option<&'a LibCtxRef>) -> Result<Self> {
        let mut context = context_for(key_type.name, library)?;
        context.keygen_init()?;
        set_group(&context, key_type)?;
        if let Some(bits) = key_type.bits {
            context.set_rsa_keygen_bits(bits)?;
        }
        Ok(Self { context, library })
    }

    pub fn generate(&mut self) -> Result<Key<'a>> {
        Ok(Key {
            pkey: self.context.keygen()?,
            library: self.library,
        })
    }
}

impl From<PKey<Private>> for Key<'_> {
    fn from(pkey: PKey<Private>) -> Self {
        Self {
            pkey,
            library: None,
        }
    }
}

impl<'a> Key<'a> {
    pub fn generate(key_type: KeyType) -> Result<Self> {
        Generator::new(key_type, None)?.generate()
    }

    /// An SLH-DSA key pair, from the seeds that FIPS 205 would draw.
    pub(crate) fn from_seed(key_type: KeyType, seed: &[u8]) -> Result<Self> {
        let mut generator = Generator::new(key_type, None)?;
        set_param(&mut generator.context, Param::octets(c"seed", seed))?;
        generator.generate()
    }

    /// A key with neither part.
    pub(crate) fn parameters(key_type: KeyType) -> Result<Self> {
        Self::parameters_in(key_type, None)
    }

    /// The peer's key, from what it sent.
    pub fn from_share(
        key_type: KeyType,
        share: &[u8],
        library: Option<&'a LibCtxRef>,
    ) -> Result<Self> {
        Self::parameters_in(key_type, library)?.take_share(share)
    }

    /// A copy of a private key that was read without its public part, with this one.
    pub fn with_public(&self, public: &[u8]) -> Result<Self> {
        // SAFETY: the key is live, and the copy is ours.
        let pkey = unsafe { PKey::from_ptr(check_pointer(EVP_PKEY_dup(self.pkey.as_ptr()))?) };
        Self { pkey, ..*self }.take_share(public)
    }

    fn take_share(self, share: &[u8]) -> Result<Self> {
        // SAFETY: both callers' keys are new, so nothing else sees one change, and the share's
        // length is passed.
        check(unsafe {
            EVP_PKEY_set1_encoded_public_key(self.pkey.as_ptr(), share.as_ptr(), share.len())
        })?;
        Ok(self)
    }

    /// A post-quantum public key.
    pub(crate) fn from_public(key_type: KeyType, public: &[u8]) -> Result<Self> {
        Self::from_list(
            key_type,
            &[Param::octets(PUBLIC_KEY, public), params::END],
            None,
        )
    }

    /// A post-quantum or hybrid key, from its encoded parts.
    pub fn from_parts(
        key_type: KeyType,
        public: &[u8],
        private: &[u8],
        library: Option<&'a LibCtxRef>,
    ) -> Result<Self> {
        let parts = [
            Param::octets(PUBLIC_KEY, public),
            Param::octets(PRIVATE_KEY, private),
            params::END,
        ];
        Self::from_list(key_type, &parts, library)
    }

    fn from_list(
        key_type: KeyType,
        parts: &[Param],
        library: Option<&'a LibCtxRef>,
    ) -> Result<Self> {
        assert!(parts.last().is_some_and(Param::is_end));
        let context = context_for(key_type.name, library)?;
        let mut pkey = ptr::null_mut();
        // SAFETY: the list is terminated, and OpenSSL only reads it. On success the key is ours.
        unsafe {
            check(openssl_sys::EVP_PKEY_fromdata_init(context.as_ptr()))?;
            check(openssl_sys::EVP_PKEY_fromdata(
                context.as_ptr(),
                &mut pkey,
                openssl_sys::EVP_PKEY_KEYPAIR,
                parts.as_ptr().cast_mut().cast(),
            ))?;
            Ok(Self {
                pkey: PKey::from_ptr(pkey),
                library,
            })
        }
    }

    pub fn pkey(&self) -> &PKey<Private> {
        &self.pkey
    }

    /// The public key as a handshake carries it.
    pub fn share(&self) -> Result<Vec<u8>> {
        let mut length = 0;
        let mut get = |buffer: *mut u8, room: usize| {
            // SAFETY: `buffer` is null, which asks for the length, or has `room` bytes.
            check(unsafe {
                openssl_sys::EVP_PKEY_get_octet_string_param(
                    self.pkey.as_ptr(),
                    ENCODED_PUBLIC_KEY.as_ptr(),
                    buffer,
                    room,
                    &mut length,
                )
            })
            .map(|()| length)
        };
        let mut share = vec![0; get(ptr::null_mut(), 0)?];
        get(share.as_mut_ptr(), share.len())?;
        Ok(share)
    }

    /// Diffie-Hellman with a peer's key, which OpenSSL checks first.
    pub fn derive(&self, peer: &Key) -> Result<Secret> {
        let mut context = self.context()?;
        context.derive_init()?;
        context.derive_set_peer(&peer.pkey)?;
        let mut secret = Secret::default();
        context.derive_to_vec(&mut secret)?;
        Ok(secret)
    }

    pub(super) fn context(&self) -> Result<PkeyCtx<Private>> {
        // SAFETY: both pointers are live. The new context is ours, and holds a reference to the key.
        unsafe {
            let context =
                EVP_PKEY_CTX_new_from_pkey(raw(self.library), self.pkey.as_ptr(), ptr::null());
            Ok(PkeyCtx::from_ptr(check_pointer(context)?))
        }
    }

    fn parameters_in(key_type: KeyType, library: Option<&'a LibCtxRef>) -> Result<Self> {
        let mut context = context_for(key_type.name, library)?;
        context.paramgen_init()?;
        set_group(&context, key_type)?;
        let mut pkey = ptr::null_mut();
        // SAFETY: the context is live, and on success the key is ours.
        unsafe {
            check(openssl_sys::EVP_PKEY_paramgen(context.as_ptr(), &mut pkey))?;
            Ok(Self {
                pkey: PKey::from_ptr(pkey),
                library,
            })
        }
    }
}

fn raw(library: Option<&LibCtxRef>) -> *mut OSSL_LIB_CTX {
    library.map_or(ptr::null_mut(), ForeignTypeRef::as_ptr)
}

fn context_for(name: &CStr, library: Option<&LibCtxRef>) -> Result<PkeyCtx<()>> {
    // SAFETY: the library context is live or null, and the new context is ours.
    unsafe {
        let context =
            openssl_sys::EVP_PKEY_CTX_new_from_name(raw(library), name.as_ptr(), ptr::null());
        Ok(PkeyCtx::from_ptr(check_pointer(context)?))
    }
}

pub(super) fn set_param<T>(context: &mut PkeyCtxRef<T>, param: Param) -> Result<()> {
    let list = [param, params::END];
    // SAFETY: the context is live, and the list is terminated. OpenSSL only reads it.
    check(unsafe { openssl_sys::EVP_PKEY_CTX_set_params(context.as_ptr(), list.as_ptr().cast()) })
}

fn set_group(context: &PkeyCtx<()>, key_type: KeyType) -> Result<()> {
    key_type.group.map_or(Ok(()), |group| {
        // SAFETY: the context is live, and OpenSSL copies the name.
        check(unsafe { EVP_PKEY_CTX_set_group_name(context.as_ptr(), group.as_ptr()) })
    })
}
