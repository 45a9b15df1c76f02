//! Answers JSON lines on standard input until it ends.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::ExitCode;
use std::{env, thread};

use aerorig_agent::{Agent, console, portable};
use aerorig_provider::STACK_BYTES;

/// Standard input, with no buffer. While a read waits, the agent's live endpoints run.
struct Input<'a> {
    file: File,
    agent: &'a RefCell<Agent>,
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut agent = self.agent.borrow_mut();
        agent.serve_until_readable(self.file.as_fd())?;
        self.file.read(buffer)
    }
}

fn serve(on_console: bool) -> io::Result<()> {
    if on_console {
        let (requests, replies) = console::open()?;
        answer_lines(requests.into(), replies)
    } else {
        let requests = io::stdin().as_fd().try_clone_to_owned()?;
        answer_lines(requests, io::stdout().lock())
    }
}

fn answer_lines(input: OwnedFd, mut output: impl Write) -> io::Result<()> {
    let agent = &RefCell::new(Agent::new());
    let file = input.into();
    for line in BufReader::new(Input { file, agent }).split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            // One write, so that the rig is woken once.
            let reply = agent.borrow_mut().answer(&line) + "\n";
            output.write_all(reply.as_bytes())?;
            output.flush()?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let on_console = arguments == ["--console"];
    if arguments == ["--portable"] {
        if let Err(error) = portable::turn_on() {
            eprintln!("aerorig-agent: {error}");
            return ExitCode::FAILURE;
        }
    } else if !(on_console || arguments.is_empty()) {
        eprintln!(
            "usage: aerorig-agent [--console|--portable]. It reads JSON lines on standard input."
        );
        return ExitCode::from(2);
    }
    // A board's default stack may be too small for the largest keys.
    let server = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || serve(on_console));
    match server.map(|server| server.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Ok(Err(error))) | Err(error) => {
            eprintln!("aerorig-agent: {error}");
            ExitCode::FAILURE
        }
        Ok(Err(_panic)) => ExitCode::FAILURE,
    }
}
