//! Answers JSON lines on standard input until it ends.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::{env, thread};

use aerorig_agent::Agent;
use aerorig_provider::STACK_BYTES;

fn serve() -> io::Result<()> {
    let mut agent = Agent::new();
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            writeln!(output, "{}", agent.answer(&line))?;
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
