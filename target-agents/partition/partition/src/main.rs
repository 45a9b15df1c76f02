//! The crypto partition. It answers `setup`, `seal` and `open` on the port that is its standard
//! input, and wipes its memory however it ends. `docs/design/partition.md` describes it.
//!
//! It has one thread. Its limits are its own work, since QEMU ignores those of `setrlimit`.

mod ending;
mod heap;
mod image;
mod region;
mod service;

use std::convert::Infallible;
use std::process::ExitCode;
use std::{env, io};

use aerorig_hpke::{Mode, Suite};
use aerorig_ports::Port;

use crate::region::Region;

const USAGE: &str = "usage: aerorig-partition SUITE base|auth HEAP_BYTES STACK_BYTES [SEED]";
const STACK_ALIGNMENT: usize = 16;
const SIZES: std::ops::RangeInclusive<usize> = 1024..=1 << 28;

struct Configuration {
    suite: &'static Suite,
    mode: Mode,
    heap_bytes: usize,
    stack_bytes: usize,
    /// For tests: it fixes every key, and anyone on the target can read it.
    seed: Option<[u8; 32]>,
}

fn configuration() -> Option<Configuration> {
    let arguments = env::args_os().skip(1).map(|each| each.into_string().ok());
    let arguments: Vec<String> = arguments.collect::<Option<_>>()?;
    let ([suite, mode, heap, stack], rest) = arguments.split_first_chunk()?;
    let size = |text: &str| text.parse().ok().filter(|bytes| SIZES.contains(bytes));
    Some(Configuration {
        suite: Suite::named(suite)?,
        mode: Mode::named(mode)?,
        heap_bytes: size(heap)?,
        stack_bytes: size(stack)? / STACK_ALIGNMENT * STACK_ALIGNMENT,
        seed: match rest {
            [] => None,
            [seed] => Some(hex::FromHex::from_hex(seed).ok()?),
            _ => return None,
        },
    })
}

fn run(configuration: &Configuration) -> io::Result<Infallible> {
    let port = Port::inherited(io::stdin())?;
    let heap = Region::map(configuration.heap_bytes)?;
    let stack = Region::map(configuration.stack_bytes)?;
    let port = ending::prepare(port, heap, stack)?;
    // SAFETY: each region is new, aligned, and used for nothing else. `on_stack` calls the closure
    // through an `extern "C"` function, so a panic aborts rather than unwinds.
    let outcome = unsafe {
        heap::confine_to(heap);
        psm::on_stack(stack.start(), stack.len(), || {
            service::serve(port, configuration)
        })
    };
    match outcome {
        Ok(()) => ending::end(ending::CLOSED),
        Err(_) => ending::end(ending::FAULT),
    }
}

fn main() -> ExitCode {
    let Some(configuration) = configuration() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let Err(error) = run(&configuration);
    eprintln!("aerorig-partition: {error}");
    ExitCode::FAILURE
}
