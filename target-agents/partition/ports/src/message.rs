//! What an application and the partition say to each other. Reading it is a pure function.

use std::fmt;

/// The largest message that a port carries.
pub const PORT_BYTES: usize = 16_384;
/// The same for every suite, so that an application that fits one fits all.
pub const LONGEST_PLAINTEXT_BYTES: usize = 4096;

const VERSION: u8 = 1;

const SETUP: u8 = 1;
const SEAL: u8 = 2;
const OPEN: u8 = 3;

const DONE: u8 = 0;
const NOTHING: u8 = 1;
const REFUSED: u8 = 2;
const UNAVAILABLE: u8 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request<'a> {
    Setup,
    Seal { peer: &'a [u8], plaintext: &'a [u8] },
    Open { peer: &'a [u8], sealed: &'a [u8] },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply<'a> {
    /// The public key, the sealed message or the plaintext.
    Done(&'a [u8]),
    /// The message doesn't open. The partition never says why.
    Nothing,
    Refused(&'a str),
    /// From the supervisor: there is no partition, or it ended during the call.
    Unavailable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Malformed(pub &'static str);

impl Malformed {
    pub const TOO_LONG: Self = Self("the message is longer than the port allows");
    pub(crate) const CUT_SHORT: Self = Self("the message is cut short");
}

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for Malformed {}

impl<'a> Request<'a> {
    pub fn parse(message: &'a [u8]) -> Result<Self, Malformed> {
        match header(message)? {
            (SETUP, []) => Ok(Self::Setup),
            (SETUP, _) => Err(Malformed("setup takes no arguments")),
            (SEAL, body) => match key_and_rest(body)? {
                (_, plaintext) if plaintext.len() > LONGEST_PLAINTEXT_BYTES => {
                    Err(Malformed("the plaintext is too long"))
                }
                (peer, plaintext) => Ok(Self::Seal { peer, plaintext }),
            },
            (OPEN, body) => key_and_rest(body).map(|(peer, sealed)| Self::Open { peer, sealed }),
            _ => Err(Malformed("there is no such call")),
        }
    }

    pub fn encode(&self) -> Result<Vec<u8>, Malformed> {
        let (call, peer, data) = match *self {
            Self::Setup => return Ok(vec![VERSION, SETUP]),
            Self::Seal { peer, plaintext } => (SEAL, peer, plaintext),
            Self::Open { peer, sealed } => (OPEN, peer, sealed),
        };
        let length = u16::try_from(peer.len()).map_err(|_| Malformed::TOO_LONG)?;
        let message = [&[VERSION, call], &length.to_be_bytes(), peer, data].concat();
        header(&message)?;
        Ok(message)
    }
}

impl<'a> Reply<'a> {
    pub fn parse(message: &'a [u8]) -> Result<Self, Malformed> {
        match header(message)? {
            (DONE, data) => Ok(Self::Done(data)),
            (NOTHING, []) => Ok(Self::Nothing),
            (REFUSED, reason) => str::from_utf8(reason)
                .map(Self::Refused)
                .map_err(|_| Malformed("the reason is not text")),
            (UNAVAILABLE, []) => Ok(Self::Unavailable),
            _ => Err(Malformed("there is no such reply")),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let (status, data) = match *self {
            Self::Done(data) => (DONE, data),
            Self::Nothing => (NOTHING, &[][..]),
            Self::Refused(reason) => (REFUSED, reason.as_bytes()),
            Self::Unavailable => (UNAVAILABLE, &[][..]),
        };
        [&[VERSION, status], data].concat()
    }
}

fn header(message: &[u8]) -> Result<(u8, &[u8]), Malformed> {
    match message {
        _ if message.len() > PORT_BYTES => Err(Malformed::TOO_LONG),
        [VERSION, kind, body @ ..] => Ok((*kind, body)),
        [_, _, ..] => Err(Malformed("the message has another version")),
        _ => Err(Malformed::CUT_SHORT),
    }
}

fn key_and_rest(body: &[u8]) -> Result<(&[u8], &[u8]), Malformed> {
    let (length, rest) = body.split_first_chunk().ok_or(Malformed::CUT_SHORT)?;
    rest.split_at_checked(u16::from_be_bytes(*length).into())
        .ok_or(Malformed::CUT_SHORT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_have_the_documented_bytes() {
        let (peer, data) = (&b"key"[..], &b"hi"[..]);
        let plaintext = data;
        for (request, bytes) in [
            (Request::Setup, &b"\x01\x01"[..]),
            (Request::Seal { peer, plaintext }, b"\x01\x02\0\x03keyhi"),
            (Request::Open { peer, sealed: data }, b"\x01\x03\0\x03keyhi"),
        ] {
            assert_eq!(request.encode().unwrap(), bytes);
            assert_eq!(Request::parse(bytes), Ok(request));
        }
    }

    #[test]
    fn replies_have_the_documented_bytes() {
        for (reply, bytes) in [
            (Reply::Done(b"hi"), &b"\x01\x00hi"[..]),
            (Reply::Done(b""), b"\x01\x00"),
            (Reply::Nothing, b"\x01\x01"),
            (Reply::Refused("no"), b"\x01\x02no"),
            (Reply::Unavailable, b"\x01\x03"),
        ] {
            assert_eq!(reply.encode(), bytes);
            assert_eq!(Reply::parse(bytes), Ok(reply));
        }
    }

    #[test]
    fn malformed_requests_are_named() {
        for (bytes, words) in [
            (&b""[..], "cut short"),
            (b"\x01", "cut short"),
            (b"\x02\x01", "another version"),
            (b"\x01\x04", "no such call"),
            (b"\x01\x01x", "no arguments"),
            (b"\x01\x02\0", "cut short"),
            (b"\x01\x03\0\x04key", "cut short"),
        ] {
            assert!(Request::parse(bytes).unwrap_err().0.contains(words));
        }
    }

    #[test]
    fn the_limits_hold_to_the_byte() {
        let filled = |call, bytes| [&[VERSION, call, 0, 0][..], &vec![0; bytes]].concat();
        assert!(Request::parse(&filled(SEAL, LONGEST_PLAINTEXT_BYTES)).is_ok());
        assert!(Request::parse(&filled(SEAL, LONGEST_PLAINTEXT_BYTES + 1)).is_err());
        assert!(Request::parse(&filled(OPEN, PORT_BYTES - 4)).is_ok());
        let over = filled(OPEN, PORT_BYTES - 3);
        assert_eq!(Request::parse(&over), Err(Malformed::TOO_LONG));
        let (peer, sealed) = (&over[..], &[][..]);
        assert!(Request::Open { peer, sealed }.encode().is_err());
    }
}
