//! Has the partition seal each message, and cuts the result into datagrams for the link.

use std::process::ExitCode;

use aerorig_applications::{Hex, fragments, run};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
enum Order {
    Setup {},
    Trust { key: Hex },
    Send { plaintext: Hex, mtu: usize },
}

fn main() -> ExitCode {
    let (mut recipient, mut number) = (Hex::default(), 0_u16);
    run(|partition, order| match order {
        Order::Setup {} => Ok(json!({"key": Hex(partition.setup()?)})),
        Order::Trust { key } => {
            recipient = key;
            Ok(json!({}))
        }
        Order::Send { plaintext, mtu } => {
            let sealed = partition.seal(&recipient.0, &plaintext.0)?;
            number = number.wrapping_add(1);
            let datagrams = fragments::split(number, &sealed, mtu)?;
            Ok(json!({"datagrams": datagrams.into_iter().map(Hex).collect::<Vec<_>>()}))
        }
    })
}
