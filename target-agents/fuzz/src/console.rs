//! The target's half of the console framing.

use std::collections::HashSet;

use aerorig_console::framing::Framing;

/// Each line is heard as it is, then with a checksum that holds, and then as a piece of a request
/// whose text says which piece it is. So a request that was joined wrongly shows.
pub fn frames(data: &[u8]) {
    let (mut any, mut pieces) = (Framing::default(), Framing::default());
    let mut run = HashSet::new();
    for line in data.split(|&byte| byte == b'\n') {
        for heard in [line, &sealed(line)] {
            if let Some(request) = any.hear(heard) {
                any.answer(request.repeat(40));
            }
        }
        for frame in any.take_frames() {
            let body = &frame[..frame.len() - " 01234567\n".len()];
            assert_eq!(frame, [&sealed(body)[..], b"\n"].concat());
        }
        if let [message, index, count, ..] = *line {
            let (message, index, count) = (message % 8, index % 8, count % 8);
            let piece = format!("@Q {message} {index} {count} {message}{index}{count}");
            if let Some(request) = pieces.hear(&sealed(piece.as_bytes())) {
                let parts = (0..count).map(|index| format!("{message}{index}{count}"));
                assert_eq!(request, parts.collect::<String>().as_bytes());
                assert!(run.insert(message), "a request ran twice");
                pieces.answer(request);
            }
        }
    }
}

fn sealed(body: &[u8]) -> Vec<u8> {
    [body, format!(" {:08x}", crc32fast::hash(body)).as_bytes()].concat()
}
