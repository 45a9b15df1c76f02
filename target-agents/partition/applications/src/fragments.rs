//! Carries a sealed message in datagrams that fit the link's MTU. Nothing is sent again.
//!
//! Each starts with the message's number (2 bytes), its own index and the count. That header is
//! not authenticated: a changed one can only lose a message, or make one that doesn't open.

use std::collections::{BTreeMap, VecDeque};

const HEADER_BYTES: usize = 4;
/// When one more begins, the oldest is given up.
const MOST_UNFINISHED: usize = 8;

pub fn split(number: u16, sealed: &[u8], mtu: usize) -> Result<Vec<Vec<u8>>, &'static str> {
    const TOO_SMALL: &str = "the MTU is too small for this message";
    let room = mtu.checked_sub(HEADER_BYTES).filter(|&room| room > 0);
    let pieces = sealed.chunks(room.ok_or(TOO_SMALL)?);
    let count = u8::try_from(pieces.len()).map_err(|_| TOO_SMALL)?;
    let datagram = |(index, piece)| [&number.to_be_bytes()[..], &[index, count], piece].concat();
    Ok((0..count).zip(pieces).map(datagram).collect())
}

#[derive(Default)]
pub struct Reassembly(VecDeque<Unfinished>);

struct Unfinished {
    number_and_count: [u8; 3],
    pieces: BTreeMap<u8, Vec<u8>>,
}

impl Reassembly {
    /// Returns the message that this datagram completes. One that is no fragment is ignored.
    pub fn take(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        let (&[high, low, index, count], piece) = datagram.split_first_chunk()?;
        if index >= count {
            return None;
        }
        let number_and_count = [high, low, count];
        let same = |each: &Unfinished| each.number_and_count == number_and_count;
        let earlier = self.0.iter().position(same);
        let mut pieces = earlier
            .and_then(|position| self.0.remove(position))
            .map_or_else(BTreeMap::new, |message| message.pieces);
        pieces.insert(index, piece.to_vec());
        if pieces.len() == usize::from(count) {
            return Some(pieces.into_values().flatten().collect());
        }
        if self.0.len() == MOST_UNFINISHED {
            self.0.pop_front();
        }
        self.0.push_back(Unfinished {
            number_and_count,
            pieces,
        });
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn datagrams_have_the_documented_bytes() {
        let datagrams = split(0x0102, b"abcde", 7).unwrap();
        assert_eq!(
            datagrams,
            [&b"\x01\x02\0\x02abc"[..], b"\x01\x02\x01\x02de"]
        );
        assert!(split(0, b"a", HEADER_BYTES).is_err());
        assert!(split(0, &[0; 256], HEADER_BYTES + 1).is_err());
    }

    #[test]
    fn messages_come_whole_from_mixed_repeated_and_stray_datagrams() {
        let (a, b) = (split(1, b"abc", 5).unwrap(), split(2, b"xy", 5).unwrap());
        let stray = [b"\0\x01\x03\x03!".to_vec(), b"\0".to_vec()];
        let mut reassembly = Reassembly::default();
        let order = [
            &a[2], &b[1], &a[2], &stray[0], &stray[1], &a[0], &b[0], &a[1],
        ];
        let whole = order.into_iter().filter_map(|each| reassembly.take(each));
        assert_eq!(whole.collect::<Vec<_>>(), [&b"xy"[..], b"abc"]);
    }

    #[test]
    fn only_the_latest_unfinished_messages_are_kept() {
        let halves = |number| split(number, b"ab", 5).unwrap();
        let mut reassembly = Reassembly::default();
        for number in 0..=MOST_UNFINISHED as u16 {
            assert_eq!(reassembly.take(&halves(number)[0]), None);
        }
        assert_eq!(reassembly.take(&halves(1)[1]).unwrap(), b"ab");
        assert_eq!(reassembly.take(&halves(0)[1]), None);
    }
}
