//! Signatures.

use std::ffi::{CString, c_char, c_int};
use std::ptr::NonNull;

use crate::{Error, KeyPair, Secret, check_length, check_status, init};

/// The start of `OQS_SIG`, from liboqs 0.13.0's `sig.h`.
#[repr(C)]
struct Header {
    method_name: *const c_char,
    alg_version: *const c_char,
    claimed_nist_level: u8,
    euf_cma: bool,
    suf_cma: bool,
    sig_with_ctx_support: bool,
    length_public_key: usize,
    length_secret_key: usize,
    length_signature: usize,
}

unsafe extern "C" {
    fn OQS_SIG_new(name: *const c_char) -> *mut Header;
    safe fn OQS_SIG_ml_dsa_65_new() -> *mut Header;
    safe fn OQS_SIG_ml_dsa_87_new() -> *mut Header;
    fn OQS_SIG_free(set: *mut Header);
    fn OQS_SIG_keypair(set: *const Header, public: *mut u8, secret: *mut u8) -> c_int;
    fn OQS_SIG_sign(
        set: *const Header,
        signature: *mut u8,
        signature_length: *mut usize,
        message: *const u8,
        message_length: usize,
        secret: *const u8,
    ) -> c_int;
    fn OQS_SIG_verify(
        set: *const Header,
        message: *const u8,
        message_length: usize,
        signature: *const u8,
        signature_length: usize,
        public: *const u8,
    ) -> c_int;
}

/// One parameter set of a signature scheme.
#[derive(Debug)]
pub struct Signer(NonNull<Header>);

// SAFETY: liboqs never changes the structure, and its operations keep no state in it.
unsafe impl Send for Signer {}
// SAFETY: as above.
unsafe impl Sync for Signer {}

impl Signer {
    /// Returns `None` if this build of liboqs lacks the set.
    pub fn new(name: &str) -> Option<Self> {
        init();
        let name = CString::new(name).ok()?;
        // SAFETY: `name` is a C string.
        NonNull::new(unsafe { OQS_SIG_new(name.as_ptr()) }).map(Self)
    }

    /// Unlike `new`, this links no other set into the program.
    pub fn ml_dsa_65() -> Option<Self> {
        init();
        NonNull::new(OQS_SIG_ml_dsa_65_new()).map(Self)
    }

    pub fn ml_dsa_87() -> Option<Self> {
        init();
        NonNull::new(OQS_SIG_ml_dsa_87_new()).map(Self)
    }

    fn header(&self) -> &Header {
        // SAFETY: the structure lives until `drop`.
        unsafe { self.0.as_ref() }
    }

    /// The NIST security category that its designers claim.
    pub fn level(&self) -> u8 {
        self.header().claimed_nist_level
    }

    pub fn public_key_bytes(&self) -> usize {
        self.header().length_public_key
    }

    pub fn secret_key_bytes(&self) -> usize {
        self.header().length_secret_key
    }

    pub fn longest_signature_bytes(&self) -> usize {
        self.header().length_signature
    }

    pub fn generate(&self) -> Result<KeyPair, Error> {
        let mut public = vec![0; self.public_key_bytes()];
        let mut secret = Secret::new(vec![0; self.secret_key_bytes()]);
        // SAFETY: both buffers have the set's lengths.
        let status =
            unsafe { OQS_SIG_keypair(self.0.as_ptr(), public.as_mut_ptr(), secret.as_mut_ptr()) };
        check_status(status, "key generation")?;
        Ok(KeyPair { public, secret })
    }

    /// Writes to the start of `signature`, which must fit the longest one, and returns the length.
    pub fn sign(
        &self,
        secret: &[u8],
        message: &[u8],
        signature: &mut [u8],
    ) -> Result<usize, Error> {
        check_length(secret, self.secret_key_bytes(), "secret key")?;
        let mut length = self.longest_signature_bytes();
        let signature = signature
            .get_mut(..length)
            .ok_or(Error::Length("signature"))?;
        // SAFETY: the key and the signature have the set's lengths, and the message's is passed.
        let status = unsafe {
            OQS_SIG_sign(
                self.0.as_ptr(),
                signature.as_mut_ptr(),
                &mut length,
                message.as_ptr(),
                message.len(),
                secret.as_ptr(),
            )
        };
        check_status(status, "signing")?;
        Ok(length)
    }

    pub fn verify(&self, public: &[u8], message: &[u8], signature: &[u8]) -> Result<(), Error> {
        check_length(public, self.public_key_bytes(), "public key")?;
        // SAFETY: the key has the set's length. Every scheme checks the signature's before reading.
        let status = unsafe {
            OQS_SIG_verify(
                self.0.as_ptr(),
                message.as_ptr(),
                message.len(),
                signature.as_ptr(),
                signature.len(),
                public.as_ptr(),
            )
        };
        check_status(status, "verification")
    }
}

impl Drop for Signer {
    fn drop(&mut self) {
        // SAFETY: the structure came from `OQS_SIG_new`, and nothing else refers to it.
        unsafe { OQS_SIG_free(self.0.as_ptr()) }
    }
}
