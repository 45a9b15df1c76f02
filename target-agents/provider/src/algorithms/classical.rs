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
    /// The size of an RSA modulus.
    pub bits: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Classical {
    P256,
    P384,
    P521,
    Secp256k1,
    Brainpool256,
    Brainpool384,
    Brainpool512,
    X25519,
    Ed25519,
    Ed448,
    Ffdhe2048,
    /// With the bits of its modulus.
    Rsa(u32),
    /// A key that its certificate restricts to PSS signatures.
    RsaPss(u32),
}

impl Classical {
    pub const fn key_type(self) -> KeyType<'static> {
        let (name, group, bits) = match self {
            Self::P256 => (c"EC", Some(c"prime256v1"), None),
            Self::P384 => (c"EC", Some(c"secp384r1"), None),
            Self::P521 => (c"EC", Some(c"secp521r1"), None),
            Self::Secp256k1 => (c"EC", Some(c"secp256k1"), None),
            Self::Brainpool256 => (c"EC", Some(c"brainpoolP256r1"), None),
            Self::Brainpool384 => (c"EC", Some(c"brainpoolP384r1"), None),
            Self::Brainpool512 => (c"EC", Some(c"brainpoolP512r1"), None),
            Self::X25519 => (c"X25519", None, None),
            Self::Ed25519 => (c"ED25519", None, None),
            Self::Ed448 => (c"ED448", None, None),
            Self::Ffdhe2048 => (c"DH", Some(c"ffdhe2048"), None),
            Self::Rsa(bits) => (c"RSA", None, Some(bits)),
            Self::RsaPss(bits) => (c"RSA-PSS", None, Some(bits)),
        };
        KeyType { name, group, bits }
    }

    /// How it starts a hybrid's name, and what its known answers are filed under.
    pub fn label(self) -> String {
        match self {
            Self::P256 => "P256",
            Self::P384 => "P384",
            Self::P521 => "P521",
            Self::Secp256k1 => "secp256k1",
            Self::Brainpool256 => "brainpoolP256r1",
            Self::Brainpool384 => "brainpoolP384r1",
            Self::Brainpool512 => "brainpoolP512r1",
            Self::X25519 => "X25519",
            Self::Ed25519 => "Ed25519",
            Self::Ed448 => "Ed448",
            Self::Ffdhe2048 => "ffdhe2048",
            Self::Rsa(bits) => return format!("RSA{bits}"),
            Self::RsaPss(bits) => return format!("RSA-PSS{bits}"),
        }
        .into()
    }

    /// The hash of its TLS signature scheme. EdDSA takes the message itself.
    pub fn digest(self) -> Option<&'static MdRef> {
        match self {
            Self::Ed25519 | Self::Ed448 => None,
            Self::P384 | Self::Brainpool384 => Some(Md::sha384()),
            Self::P521 | Self::Brainpool512 => Some(Md::sha512()),
            _ => Some(Md::sha256()),
        }
    }

    /// The same algorithm with a modulus of at most this size, if it has one.
    pub fn at_most(self, limit_bits: u32) -> Self {
        match self {
            Self::Rsa(bits) => Self::Rsa(bits.min(limit_bits)),
            Self::RsaPss(bits) => Self::RsaPss(bits.min(limit_bits)),
            other => other,
        }
    }
}
