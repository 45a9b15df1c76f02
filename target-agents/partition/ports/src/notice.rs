//! What the partition tells the supervisor. In the other direction goes one byte that names the
//! calling application, and then its request, so no application can pass for another.

use crate::Malformed;

/// How many applications one partition serves.
pub const MOST_APPLICATIONS: usize = 8;

const READY: u8 = 0;
const ANSWER: u8 = 1;
const ENDED: u8 = 2;
const WORD: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notice<'a> {
    Ready {
        image_bytes: u64,
        libraries: &'a str,
    },
    Answer {
        cpu_ns: u64,
        reply: &'a [u8],
    },
    Ended {
        wipe: Wipe,
        cause: &'a str,
    },
}

/// How many bytes of the partition's heap and stack were not zero, before and after it wiped them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wipe {
    pub held_bytes: u32,
    pub left_bytes: u32,
}

impl<'a> Notice<'a> {
    /// The length of a notice that has no text or reply.
    pub const HEADER_BYTES: usize = 1 + WORD;

    pub fn parse(message: &'a [u8]) -> Result<Self, Malformed> {
        let ([kind, word @ ..], rest) = message
            .split_first_chunk::<{ 1 + WORD }>()
            .ok_or(Malformed::CUT_SHORT)?;
        let number = u64::from_be_bytes(*word);
        let text = || str::from_utf8(rest).map_err(|_| Malformed("the notice is not text"));
        match *kind {
            READY => Ok(Self::Ready {
                image_bytes: number,
                libraries: text()?,
            }),
            ANSWER => Ok(Self::Answer {
                cpu_ns: number,
                reply: rest,
            }),
            ENDED => Ok(Self::Ended {
                wipe: Wipe {
                    held_bytes: (number >> u32::BITS) as u32,
                    left_bytes: number as u32,
                },
                cause: text()?,
            }),
            _ => Err(Malformed("there is no such notice")),
        }
    }

    /// Returns the message in two parts. It allocates nothing, so a signal handler can use it.
    pub fn encode(&self) -> ([u8; 1 + WORD], &'a [u8]) {
        let (kind, number, rest) = match *self {
            Self::Ready {
                image_bytes,
                libraries,
            } => (READY, image_bytes, libraries.as_bytes()),
            Self::Answer { cpu_ns, reply } => (ANSWER, cpu_ns, reply),
            Self::Ended { wipe, cause } => {
                let both = u64::from(wipe.held_bytes) << u32::BITS | u64::from(wipe.left_bytes);
                (ENDED, both, cause.as_bytes())
            }
        };
        let mut header = [kind; 1 + WORD];
        header[1..].copy_from_slice(&number.to_be_bytes());
        (header, rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_keeps_its_two_counts_apart() {
        let wipe = Wipe {
            held_bytes: 0x0102,
            left_bytes: 3,
        };
        let notice = Notice::Ended { wipe, cause: "end" };
        let (header, rest) = notice.encode();
        let message = [&header, rest].concat();
        assert_eq!(message, b"\x02\0\0\x01\x02\0\0\0\x03end");
        assert_eq!(Notice::parse(&message), Ok(notice));
    }
}
