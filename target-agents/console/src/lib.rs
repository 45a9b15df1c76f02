//! Carries requests and replies over a serial console, which loses characters and which the kernel
//! writes to as well. `docs/tasks/boards.md` describes the frames.

pub mod framing;

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::{Arc, Mutex};
use std::{process, thread};

use framing::Framing;

/// Ends the program at once, busy or not. Ctrl-C can't where the shell has no controlling terminal,
/// and an end of file that came too late would end the shell. To a shell this is a comment.
const STOP_LINE: &[u8] = b"##";

/// Takes over standard input and output, and returns pipes that carry plain lines in their place.
///
/// The console has threads of its own, so that the rig can tell a busy agent from a hung board.
pub fn open() -> io::Result<(PipeReader, PipeWriter)> {
    let (requests, mut to_agent) = io::pipe()?;
    let (from_agent, replies) = io::pipe()?;
    let listening = Arc::new(Mutex::new(Framing::default()));
    let answering = Arc::clone(&listening);
    // Either thread's end closes its pipe, which ends the agent.
    thread::Builder::new().spawn(move || -> io::Result<()> {
        for line in io::stdin().lock().split(b'\n') {
            let line = line?;
            if line.trim_ascii() == STOP_LINE {
                process::exit(0);
            }
            if let Some(request) = speak(&listening, |framing| framing.hear(&line))? {
                to_agent.write_all(&request)?;
                to_agent.write_all(b"\n")?;
            }
        }
        Ok(())
    })?;
    thread::Builder::new().spawn(move || -> io::Result<()> {
        for reply in BufReader::new(from_agent).split(b'\n') {
            let reply = reply?;
            speak(&answering, |framing| framing.answer(reply))?;
        }
        Ok(())
    })?;
    Ok((requests, replies))
}

/// Does `work`, and writes the frames that it calls for.
fn speak<T>(framing: &Mutex<Framing>, work: impl FnOnce(&mut Framing) -> T) -> io::Result<T> {
    let mut framing = framing.lock().expect("framing doesn't panic");
    let result = work(&mut framing);
    // A write for each frame, so that a kernel line tends to fall between two of them.
    for frame in framing.take_frames() {
        io::stdout().write_all(&frame)?;
    }
    Ok(result)
}
