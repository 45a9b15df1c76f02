//! The protocols that the agent speaks, and their versions. TLS and DTLS number theirs alike.

use aerorig_provider::algorithms::Dtls;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Dtls,
    Tls,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dtls => "DTLS",
            Self::Tls => "TLS",
        }
    }
}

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

    /// The version on the wire, from RFCs 6347, 9147, 5246 and 8446.
    pub fn code(self, protocol: Protocol) -> i32 {
        match (protocol, self) {
            (Protocol::Dtls, Self::Dtls12) => 0xFEFD,
            (Protocol::Dtls, Self::Dtls13) => 0xFEFC,
            (Protocol::Tls, Self::Dtls12) => 0x0303,
            (Protocol::Tls, Self::Dtls13) => 0x0304,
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
