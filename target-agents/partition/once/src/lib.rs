//! Programs that do one operation and end, so that the kernel's limits can measure it alone.
//!
//! All three read and write the same files, and differ in the cryptography that they link. Their
//! keys come from a seed and lie in files, so they protect nothing.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

const USAGE: &str = "usage: aerorig-once-KIND SUITE OPERATION FILE...
  setup SEED                     a key pair
  public OWN                     its public key
  seal OWN PEER PLAINTEXT SEED   the sealed message, in auth mode
  open OWN PEER SEALED           the plaintext
The result goes to standard output. A seed has 32 bytes.";

pub type Outcome = Result<Vec<u8>, Box<dyn Error>>;

pub enum Operation<'a> {
    Setup {
        seed: [u8; 32],
    },
    Public {
        own: &'a [u8],
    },
    Seal {
        own: &'a [u8],
        peer: &'a [u8],
        plaintext: &'a [u8],
        seed: [u8; 32],
    },
    Open {
        own: &'a [u8],
        peer: &'a [u8],
        sealed: &'a [u8],
    },
}

/// `work` is given the suite's name.
pub fn run(work: fn(&str, Operation) -> Outcome) -> ExitCode {
    match carry_out(work).and_then(|result| Ok(io::stdout().write_all(&result)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn carry_out(work: fn(&str, Operation) -> Outcome) -> Outcome {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let ([suite, operation], paths) = arguments.split_first_chunk().ok_or(USAGE)?;
    let files = paths.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    let seed_in = |file: &[u8]| file.try_into().map_err(|_| USAGE);
    let operation = match (operation.to_str(), &files[..]) {
        (Some("setup"), [seed]) => Operation::Setup {
            seed: seed_in(seed)?,
        },
        (Some("public"), [own]) => Operation::Public { own },
        (Some("seal"), [own, peer, plaintext, seed]) => Operation::Seal {
            own,
            peer,
            plaintext,
            seed: seed_in(seed)?,
        },
        (Some("open"), [own, peer, sealed]) => Operation::Open { own, peer, sealed },
        _ => return Err(USAGE.into()),
    };
    work(suite.to_str().ok_or(USAGE)?, operation)
}
