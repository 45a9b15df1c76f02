//! Answers JSON lines on standard input until it ends.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::{env, thread};

use aerorig_agent::Agent;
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

fn serve() -> io::Result<()> {
    let agent = &RefCell::new(Agent::new());
    let file = io::stdin().as_fd().try_clone_to_owned()?.into();
    let mut output = io::stdout().lock();
    for line in BufReader::new(Input { file, agent }).split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            writeln!(output, "{}", agent.borrow_mut().answer(&line))?;
            output.flush()?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    if env::args_os().len() > 1 {
        eprintln!("aerorig-agent takes no arguments. It reads JSON lines on standard input.");
        return ExitCode::from(2);
    }
    // A board's default stack may be too small for the largest keys.
    let server = thread::Builder::new().stack_size(STACK_BYTES).spawn(serve);
    match server.map(|server| server.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Ok(Err(error))) | Err(error) => {
            eprintln!("aerorig-agent: {error}");
            ExitCode::FAILURE
        }
        Ok(Err(_panic)) => ExitCode::FAILURE,
    }
}
