//! Splits messages into checksummed pieces, and sends again those that the rig asks for.
//!
//! A frame is a line: `@`, a letter, the message's number, its fields, and the CRC-32 of all that.

use std::collections::BTreeMap;
use std::mem;

const PIECE_BYTES: usize = 512;
/// Keeps a list of missing pieces shorter than a piece.
const MOST_ASKED: usize = 32;

#[derive(Default)]
pub struct Framing {
    /// The number of the latest request.
    message: u64,
    stage: Stage,
    frames: Vec<Vec<u8>>,
}

enum Stage {
    Receiving {
        /// Zero until a piece has arrived.
        count: usize,
        pieces: BTreeMap<usize, Vec<u8>>,
    },
    Working,
    Answered(Vec<u8>),
}

impl Default for Stage {
    fn default() -> Self {
        Self::Receiving {
            count: 0,
            pieces: BTreeMap::new(),
        }
    }
}

impl Framing {
    /// Takes a line from the console. Returns a request when it is whole, and only that once.
    pub fn hear(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        let (kind, fields) = checked(line)?.split_once(' ')?;
        let (message, fields) = fields.split_once(' ')?;
        let message: u64 = message.parse().ok()?;
        if message > self.message && !matches!(self.stage, Stage::Working) {
            (self.message, self.stage) = (message, Stage::default());
        }
        match kind {
            "@Q" if message == self.message => return self.add_piece(fields),
            "@P" if message == self.message => self.report(fields),
            _ => {}
        }
        None
    }

    pub fn answer(&mut self, reply: Vec<u8>) {
        let count = reply.len().div_ceil(PIECE_BYTES);
        self.frames.extend(pieces(self.message, &reply, 0..count));
        self.stage = Stage::Answered(reply);
    }

    pub fn take_frames(&mut self) -> Vec<Vec<u8>> {
        mem::take(&mut self.frames)
    }

    fn add_piece(&mut self, fields: &str) -> Option<Vec<u8>> {
        let Stage::Receiving { count, pieces } = &mut self.stage else {
            return None;
        };
        let mut fields = fields.splitn(3, ' ');
        let index: usize = fields.next()?.parse().ok()?;
        let stated = fields.next()?.parse().ok().filter(|&count| index < count)?;
        let piece = fields.next()?;
        if mem::replace(count, stated) != stated {
            pieces.clear(); // They are of another request.
        }
        pieces.insert(index, piece.into());
        if pieces.len() < *count {
            return None;
        }
        let request = mem::take(pieces).into_values().flatten().collect();
        self.stage = Stage::Working;
        Some(request)
    }

    /// Answers a poll, which lists the pieces of the reply that the rig lacks.
    fn report(&mut self, wanted: &str) {
        match &self.stage {
            Stage::Receiving { count, pieces } => {
                let missing = (0..*count).filter(|index| !pieces.contains_key(index));
                let listed: Vec<String> = missing.take(MOST_ASKED).map(|i| i.to_string()).collect();
                let needed = frame('N', self.message, listed.join(" ").as_bytes());
                self.frames.push(needed);
            }
            Stage::Working => self.frames.push(frame('B', self.message, b"")),
            Stage::Answered(reply) => {
                let wanted = wanted.split(' ').filter_map(|index| index.parse().ok());
                self.frames.extend(pieces(self.message, reply, wanted));
            }
        }
    }
}

/// Frames those pieces of a reply, and then says how many the whole has.
fn pieces(message: u64, reply: &[u8], wanted: impl Iterator<Item = usize>) -> Vec<Vec<u8>> {
    let count = reply.len().div_ceil(PIECE_BYTES);
    let framed = wanted.filter_map(|index| {
        let piece = reply.chunks(PIECE_BYTES).nth(index)?;
        let fields = [format!("{index} {count} ").as_bytes(), piece].concat();
        Some(frame('R', message, &fields))
    });
    let end = frame('E', message, count.to_string().as_bytes());
    framed.chain([end]).collect()
}

fn frame(kind: char, message: u64, fields: &[u8]) -> Vec<u8> {
    let mut frame = [format!("@{kind} {message} ").as_bytes(), fields].concat();
    frame.extend(format!(" {:08x}\n", crc32fast::hash(&frame)).bytes());
    frame
}

/// Returns the frame in this line without its checksum, if that holds. Requests are ASCII.
fn checked(line: &[u8]) -> Option<&str> {
    let start = line.iter().position(|&byte| byte == b'@')?;
    let frame = str::from_utf8(line[start..].trim_ascii_end()).ok()?;
    let (body, checksum) = frame.rsplit_once(' ')?;
    (format!("{:08x}", crc32fast::hash(body.as_bytes())) == checksum).then_some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll(framing: &mut Framing, message: u64, wanted: &str) -> Vec<Vec<u8>> {
        framing.take_frames();
        assert_eq!(framing.hear(&frame('P', message, wanted.as_bytes())), None);
        framing.take_frames()
    }

    #[test]
    fn checksum_is_the_crc_32_of_zlib() {
        assert_eq!(checked(b"@ @\r"), None);
        assert_eq!(frame('B', 7, b""), b"@B 7  3ce8f9fe\n");
    }

    #[test]
    fn damaged_piece_is_asked_for_again() {
        let mut framing = Framing::default();
        let mut damaged = frame('Q', 1, b"1 3 two ");
        damaged.remove(10);
        assert_eq!(poll(&mut framing, 1, ""), [frame('N', 1, b"")]);
        for line in [
            frame('Q', 1, b"2 3 three"),
            damaged,
            frame('Q', 1, b"0 3 one "),
        ] {
            assert_eq!(framing.hear(&line), None);
        }
        assert_eq!(poll(&mut framing, 1, ""), [frame('N', 1, b"1")]);
        let request = framing.hear(&frame('Q', 1, b"1 3 two "));
        assert_eq!(request.unwrap(), b"one two three");
    }

    #[test]
    fn pieces_that_disagree_on_their_count_are_not_joined() {
        let mut framing = Framing::default();
        assert_eq!(framing.hear(&frame('Q', 1, b"6 7 stray")), None);
        assert_eq!(framing.hear(&frame('Q', 1, b"1 2 two")), None);
        let request = framing.hear(&frame('Q', 1, b"0 2 one "));
        assert_eq!(request.unwrap(), b"one two");
    }

    #[test]
    fn repeated_request_runs_once() {
        let mut framing = Framing::default();
        let request = frame('Q', 1, b"0 1 step");
        assert!(framing.hear(&request).is_some());
        assert_eq!(framing.hear(&request), None);
        assert_eq!(poll(&mut framing, 1, ""), [frame('B', 1, b"")]);
        framing.answer(b"done".into());
        assert_eq!(framing.hear(&request), None);
        assert!(framing.hear(&frame('Q', 2, b"0 1 step")).is_some());
        framing.answer(b"done".into());
        assert_eq!(framing.hear(&request), None);
    }

    #[test]
    fn only_the_wanted_pieces_of_a_reply_go_again() {
        let mut framing = Framing::default();
        framing.hear(&frame('Q', 1, b"0 1 step"));
        framing.answer([&[b'a'; 2 * PIECE_BYTES][..], b"end"].concat());
        assert_eq!(framing.take_frames().len(), 4);
        let again = poll(&mut framing, 1, "2 9");
        assert_eq!(again, [frame('R', 1, b"2 3 end"), frame('E', 1, b"3")]);
    }
}
