//! Seals and opens many messages on the target, so that none has to cross a slow console.

use aerorig_applications::Outcome;
use aerorig_ports::{LONGEST_PLAINTEXT_BYTES, Reply, Request};
use serde::Serialize;

use crate::module::Module;

const SENDER: u8 = 0;
const RECIPIENT: u8 = 1;

#[derive(Serialize, Default)]
pub struct Exercised {
    /// False if the partition ended on the way.
    completed: bool,
    public_key_bytes: usize,
    sealed_bytes: usize,
    seal_ns: Vec<u64>,
    open_ns: Vec<u64>,
}

/// Calls the partition on the first two ports. A message that doesn't come back is an error.
pub fn exercise(module: &mut Module, plaintext_bytes: usize, rounds: u32) -> Outcome<Exercised> {
    if plaintext_bytes > LONGEST_PLAINTEXT_BYTES {
        return Err(format!("a plaintext has at most {LONGEST_PLAINTEXT_BYTES} bytes").into());
    }
    let mut found = Exercised::default();
    let Some((sender, _)) = call(module, SENDER, Request::Setup)? else {
        return Ok(found);
    };
    let Some((recipient, _)) = call(module, RECIPIENT, Request::Setup)? else {
        return Ok(found);
    };
    found.public_key_bytes = sender.len();
    for round in 0..rounds {
        let (peer, plaintext) = (&recipient, &vec![round as u8; plaintext_bytes]);
        let Some((sealed, ns)) = call(module, SENDER, Request::Seal { peer, plaintext })? else {
            return Ok(found);
        };
        found.seal_ns.push(ns);
        found.sealed_bytes = sealed.len();
        let (peer, sealed) = (&sender, &sealed);
        let Some((opened, ns)) = call(module, RECIPIENT, Request::Open { peer, sealed })? else {
            return Ok(found);
        };
        if opened != *plaintext {
            return Err("a message opened to another plaintext".into());
        }
        found.open_ns.push(ns);
    }
    found.completed = true;
    Ok(found)
}

/// Returns the result and its CPU time, or `None` if the partition has ended.
fn call(module: &mut Module, caller: u8, request: Request) -> Outcome<Option<(Vec<u8>, u64)>> {
    let answer = module.call(caller, &request.encode()?)?;
    match (Reply::parse(&answer.reply)?, answer.cpu_ns) {
        (Reply::Done(data), Some(cpu_ns)) => Ok(Some((data.to_vec(), cpu_ns))),
        (Reply::Unavailable, _) => Ok(None),
        (reply, _) => Err(format!("a sound call was answered with {reply:?}").into()),
    }
}
