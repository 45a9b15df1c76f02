//! Puts the link's datagrams together, and has the partition open each message.

use std::process::ExitCode;

use aerorig_applications::fragments::Reassembly;
use aerorig_applications::{Hex, run};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
enum Order {
    Setup {},
    Trust { key: Hex },
    Receive { datagrams: Vec<Hex> },
}

fn main() -> ExitCode {
    let (mut sender, mut reassembly) = (Hex::default(), Reassembly::default());
    run(|partition, order| match order {
        Order::Setup {} => Ok(json!({"key": Hex(partition.setup()?)})),
        Order::Trust { key } => {
            sender = key;
            Ok(json!({}))
        }
        Order::Receive { datagrams } => {
            let mut opened = Vec::new();
            for sealed in datagrams.iter().filter_map(|each| reassembly.take(&each.0)) {
                opened.push(partition.open(&sender.0, &sealed)?.map(Hex));
            }
            Ok(json!({"opened": opened}))
        }
    })
}
