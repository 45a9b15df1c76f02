//! The versions of DTLS that the agent speaks.

use aerorig_provider::algorithms::Dtls;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, Hash)]
pub enum Version {
    #[serde(rename = "1.2")]
    Dtls12,
    #[serde(rename = "1.3")]
    Dtls13,
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dtls12 => "1.2",
            Self::Dtls13 => "1.3",
        }
    }

    /// The version on the wire, from RFC 6347 and RFC 9147.
    pub fn code(self) -> i32 {
        match self {
            Self::Dtls12 => 0xFEFD,
            Self::Dtls13 => 0xFEFC,
        }
    }
}

impl From<Version> for Dtls {
    fn from(version: Version) -> Self {
        match version {
            Version::Dtls12 => Self::V1_2,
            Version::Dtls13 => Self::V1_3,
        }
    }
}
