//! What the sender and the receiver share. They know no suite, and link no cryptography.
//!
//! Each has two ports: its standard input brings the rig's orders, and its standard output leads
//! to the partition.

pub mod fragments;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use aerorig_ports::{PORT_BYTES, Port, Received, Reply, Request};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The longest order, and the longest report.
pub const ORDER_BYTES: usize = 1 << 16;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// Bytes that travel as hexadecimal digits.
#[derive(Serialize, Deserialize, Default)]
pub struct Hex(#[serde(with = "hex")] pub Vec<u8>);

/// The whole of an application's cryptography.
pub struct Partition(Port);

impl Partition {
    pub fn setup(&self) -> Outcome<Vec<u8>> {
        Ok(self.call(Request::Setup)?.ok_or("setup gave nothing")?)
    }

    pub fn seal(&self, peer: &[u8], plaintext: &[u8]) -> Outcome<Vec<u8>> {
        let sealed = self.call(Request::Seal { peer, plaintext })?;
        Ok(sealed.ok_or("seal gave nothing")?)
    }

    pub fn open(&self, peer: &[u8], sealed: &[u8]) -> Outcome<Option<Vec<u8>>> {
        self.call(Request::Open { peer, sealed })
    }

    fn call(&self, request: Request) -> Outcome<Option<Vec<u8>>> {
        self.0.send(&request.encode()?, &[])?;
        let mut buffer = vec![0; PORT_BYTES + 1];
        let Received::Message(reply) = self.0.receive(&mut buffer)? else {
            return Err("the port is closed".into());
        };
        match Reply::parse(reply)? {
            Reply::Done(data) => Ok(Some(data.to_vec())),
            Reply::Nothing => Ok(None),
            Reply::Refused(reason) => Err(format!("the partition refused: {reason}").into()),
            Reply::Unavailable => Err("the partition is unavailable".into()),
        }
    }
}

/// Reports on each order, until no more can come. An order that fails is reported like any other.
pub fn run<Order: DeserializeOwned>(
    mut obey: impl FnMut(&Partition, Order) -> Outcome<Value>,
) -> ExitCode {
    let mut serve = || -> io::Result<()> {
        let orders = Port::inherited(io::stdin())?;
        let partition = Partition(Port::inherited(io::stdout())?);
        let mut buffer = vec![0; ORDER_BYTES];
        while let Received::Message(order) = orders.receive(&mut buffer)? {
            let report = serde_json::from_slice(order)
                .map_err(Into::into)
                .and_then(|order| obey(&partition, order))
                .unwrap_or_else(|error| json!({"error": error.to_string()}));
            orders.send(report.to_string().as_bytes(), &[])?;
        }
        Ok(())
    };
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
