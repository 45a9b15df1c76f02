//! Stands in for an ARINC 653 hypervisor. It starts the crypto partition and the applications as
//! processes, carries their ports' messages, and answers the rig's JSON lines until they end.

mod application;
mod exercise;
mod module;
mod partition;
mod process;
mod protocol;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::ExitCode;

use crate::module::Module;

fn answer_lines(input: impl Read, mut output: impl Write) -> io::Result<()> {
    let mut module = Module::default();
    for line in BufReader::new(input).split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            writeln!(output, "{}", protocol::answer(&mut module, &line))?;
            output.flush()?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = if arguments.is_empty() {
        answer_lines(io::stdin(), io::stdout())
    } else if arguments == ["--console"] {
        aerorig_console::open().and_then(|(requests, replies)| answer_lines(requests, replies))
    } else {
        eprintln!("usage: aerorig-supervisor [--console]. It reads JSON lines on standard input.");
        return ExitCode::from(2);
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("aerorig-supervisor: {error}");
            ExitCode::FAILURE
        }
    }
}
