//! Any suite of the partition, through the partition's own library.

use std::process::ExitCode;

use aerorig_hpke::{Hpke, Invalid, Mode, Random, SeedableRng, Suite};
use aerorig_once::{Operation, run};

fn work(hpke: &Hpke, operation: Operation) -> Result<Vec<u8>, Invalid> {
    Ok(match operation {
        Operation::Setup { seed } => hpke.generate_stored(seed)?.to_vec(),
        Operation::Public { own } => hpke.restore(own)?.public().into(),
        Operation::Seal {
            own,
            peer,
            plaintext,
            seed,
        } => {
            let random = &mut Random::from_seed(seed);
            hpke.seal(&hpke.restore(own)?, peer, plaintext, random)?
        }
        Operation::Open { own, peer, sealed } => {
            hpke.open(&hpke.restore(own)?, peer, sealed)?.to_vec()
        }
    })
}

fn main() -> ExitCode {
    run(|suite, operation| {
        let suite = Suite::named(suite).ok_or("there is no such suite")?;
        let result = work(&Hpke::new(suite, Mode::Auth), operation);
        Ok(result.map_err(|_| "a key or the message is not valid")?)
    })
}
