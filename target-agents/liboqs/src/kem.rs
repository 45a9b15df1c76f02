//! Key encapsulation.

use std::ffi::{CString, c_char, c_int};
use std::ptr::NonNull;

use crate::{Error, KeyPair, Secret, check_length, check_status, init};

/// The start of `OQS_KEM`, from liboqs 0.13.0's `kem.h`.
#[repr(C)]
struct Header {
    method_name: *const c_char,
    alg_version: *const c_char,
    claimed_nist_level: u8,
    ind_cca: bool,
    length_public_key: usize,
    length_secret_key: usize,
    length_ciphertext: usize,
    length_shared_secret: usize,
}

unsafe extern "C" {
    fn OQS_KEM_new(name: *const c_char) -> *mut Header;
    safe fn OQS_KEM_ml_kem_768_new() -> *mut Header;
    safe fn OQS_KEM_ml_kem_1024_new() -> *mut Header;
    fn OQS_KEM_free(kem: *mut Header);
    fn OQS_KEM_keypair(kem: *const Header, public: *mut u8, secret: *mut u8) -> c_int;
    fn OQS_KEM_encaps(
        kem: *const Header,
        ciphertext: *mut u8,
        shared: *mut u8,
        public: *const u8,
    ) -> c_int;
    fn OQS_KEM_decaps(
        kem: *const Header,
        shared: *mut u8,
        ciphertext: *const u8,
        secret: *const u8,
    ) -> c_int;
}

/// One parameter set of a KEM.
#[derive(Debug)]
pub struct Kem(NonNull<Header>);

// SAFETY: liboqs never changes the structure, and its operations keep no state in it.
unsafe impl Send for Kem {}
// SAFETY: as above.
unsafe impl Sync for Kem {}

impl Kem {
    /// Returns `None` if this build of liboqs lacks the set.
    pub fn new(name: &str) -> Option<Self> {
        init();
        let name = CString::new(name).ok()?;
        // SAFETY: `name` is a C string.
        NonNull::new(unsafe { OQS_KEM_new(name.as_ptr()) }).map(Self)
    }

    /// Unlike `new`, this links no other set into the program.
    pub fn ml_kem_768() -> Option<Self> {
        init();
        NonNull::new(OQS_KEM_ml_kem_768_new()).map(Self)
    }

    pub fn ml_kem_1024() -> Option<Self> {
        init();
        NonNull::new(OQS_KEM_ml_kem_1024_new()).map(Self)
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

    pub fn ciphertext_bytes(&self) -> usize {
        self.header().length_ciphertext
    }

    pub fn shared_secret_bytes(&self) -> usize {
        self.header().length_shared_secret
    }

    pub fn generate(&self) -> Result<KeyPair, Error> {
        let mut public = vec![0; self.public_key_bytes()];
        let mut secret = Secret::new(vec![0; self.secret_key_bytes()]);
        // SAFETY: both buffers have the set's lengths.
        let status =
            unsafe { OQS_KEM_keypair(self.0.as_ptr(), public.as_mut_ptr(), secret.as_mut_ptr()) };
        check_status(status, "key generation")?;
        Ok(KeyPair { public, secret })
    }

    /// Fills `ciphertext` and `shared`.
    pub fn encapsulate(
        &self,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        check_length(public, self.public_key_bytes(), "public key")?;
        check_length(ciphertext, self.ciphertext_bytes(), "ciphertext")?;
        check_length(shared, self.shared_secret_bytes(), "shared secret")?;
        // SAFETY: all three buffers have the set's lengths.
        let status = unsafe {
            OQS_KEM_encaps(
                self.0.as_ptr(),
                ciphertext.as_mut_ptr(),
                shared.as_mut_ptr(),
                public.as_ptr(),
            )
        };
        check_status(status, "encapsulation")
    }

    /// Fills `shared`.
    pub fn decapsulate(
        &self,
        secret: &[u8],
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        check_length(secret, self.secret_key_bytes(), "secret key")?;
        check_length(ciphertext, self.ciphertext_bytes(), "ciphertext")?;
        check_length(shared, self.shared_secret_bytes(), "shared secret")?;
        // SAFETY: all three buffers have the set's lengths.
        let status = unsafe {
            OQS_KEM_decaps(
                self.0.as_ptr(),
                shared.as_mut_ptr(),
                ciphertext.as_ptr(),
                secret.as_ptr(),
            )
        };
        check_status(status, "decapsulation")
    }
}

impl Drop for Kem {
    fn drop(&mut self) {
        // SAFETY: the structure came from `OQS_KEM_new`, and nothing else refers to it.
        unsafe { OQS_KEM_free(self.0.as_ptr()) }
    }
}
