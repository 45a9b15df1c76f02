//! A handshake between two endpoints of one agent, with no link and no time passing.

use serde::Serialize;

use crate::endpoint::{Endpoint, Input};
use crate::error::Result;

#[derive(Default, Serialize)]
pub struct Rehearsal {
    /// The sizes of each flight's datagrams. The sides take turns.
    pub flights: Vec<Vec<usize>>,
    /// Why the first side to fail did so.
    pub error: Option<String>,
}

/// Runs until neither side has anything to send. The client comes first.
pub fn rehearse(mut sides: [&mut Endpoint; 2]) -> Result<Rehearsal> {
    let mut rehearsal = Rehearsal::default();
    let mut arriving = vec![None];
    loop {
        let mut flight = Vec::new();
        for datagram in arriving {
            let output = sides[0].step(Input {
                datagram,
                ..Input::default()
            })?;
            rehearsal.error = rehearsal.error.or(output.error);
            flight.extend(output.datagrams.into_iter().map(|datagram| datagram.0));
        }
        if flight.is_empty() {
            return Ok(rehearsal);
        }
        rehearsal
            .flights
            .push(flight.iter().map(Vec::len).collect());
        arriving = flight.into_iter().map(Some).collect();
        sides.swap(0, 1);
    }
}
