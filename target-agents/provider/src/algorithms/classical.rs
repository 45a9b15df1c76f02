//! The classical algorithms, as OpenSSL names them.

use std::ffi::CStr;

use openssl::md::{Md, MdRef};

/// What OpenSSL needs in order to make a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyType<'a> {
    /// As `EVP_PKEY_CTX_new_from_name` and `EVP_PKEY_is_a` take it.
    pub name: &'a CStr,
    /// The curve or finite-field group, where the name alone doesn't fix it.
    pub group: Option<&'a CStr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Classical {
    P256,
    P384,
    P521,
    Secp256k1,
    X25519,
    Ffdhe2048,
    Rsa2048,
}

impl Classical {
    pub const fn key_type(self) -> KeyType<'static> {
        let (name, group) = match self {
            Self::P256 => (c"EC", Some(c"prime256v1")),
            Self::P384 => (c"EC", Some(c"secp384r1")),
            Self::P521 => (c"EC", Some(c"secp521r1")),
            Self::Secp256k1 => (c"EC", Some(c"secp256k1")),
            Self::X25519 => (c"X25519", None),
            Self::Ffdhe2048 => (c"DH", Some(c"ffdhe2048")),
            Self::Rsa2048 => (c"RSA", None),
        };
        KeyType { name, group }
    }

    /// How it starts a hybrid's name.
    pub const fn label(self) -> &'static str {
        match self {
            Self::P256 => "P256",
            Self::P384 => "P384",
            Self::P521 => "P521",
            Self::Secp256k1 => "secp256k1",
            Self::X25519 => "X25519",
            Self::Ffdhe2048 => "ffdhe2048",
            Self::Rsa2048 => "RSA2048",
        }
    }

    /// The hash of its TLS signature scheme.
    pub fn digest(self) -> &'static MdRef {
        match self {
            Self::P384 => Md::sha384(),
            Self::P521 => Md::sha512(),
            _ => Md::sha256(),
        }
    }
}
