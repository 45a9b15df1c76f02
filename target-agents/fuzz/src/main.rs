//! Runs the harness that `AERORIG_FUZZ` names under libFuzzer. `cargo xtask fuzz` builds it.
#![no_main]

use std::env;
use std::sync::LazyLock;

use aerorig_fuzz::{agent, console, partition};

static HARNESS: LazyLock<fn(&[u8])> = LazyLock::new(|| match env::var("AERORIG_FUZZ").as_deref() {
    Ok("agent-requests") => agent::requests,
    Ok("agent-credentials") => agent::credentials,
    Ok("agent-console") => console::frames,
    Ok("partition-ports") => partition::ports,
    other => panic!("AERORIG_FUZZ names no harness: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| HARNESS(data));
