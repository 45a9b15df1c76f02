//! The control, with no cryptography: a message is its own sealed form.

use std::process::ExitCode;

use aerorig_once::{Operation, run};

fn main() -> ExitCode {
    run(|_, operation| {
        Ok(match operation {
            Operation::Setup { .. } | Operation::Public { .. } => Vec::new(),
            Operation::Seal { plaintext, .. } => plaintext.into(),
            Operation::Open { sealed, .. } => sealed.into(),
        })
    })
}
