//! What an established endpoint has been told to send, in order.
//!
//! OpenSSL writes nothing while a KeyUpdate of its own is unacknowledged, so messages wait here.

use std::collections::VecDeque;

use serde::Deserialize;

use super::connection::{Connection, Stop};
use crate::meter::uncounted;

/// Whose sending keys a KeyUpdate is to change.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum KeyUpdate {
    Own,
    Both,
}

/// A message that waits to be sent.
pub enum Outgoing {
    Data(Vec<u8>),
    Update(KeyUpdate),
}

#[derive(Default)]
pub struct Outbox(VecDeque<Outgoing>);

impl Outbox {
    pub fn push(&mut self, message: Outgoing) {
        self.0.push_back(message);
    }

    pub fn waiting(&self) -> usize {
        self.0.len()
    }

    /// Sends the messages in order, up to the first that must wait.
    pub fn flush(&mut self, connection: &mut Connection) -> Result<(), Stop> {
        while let Some(message) = self.0.front() {
            match message {
                Outgoing::Data(data) => connection.write(data)?,
                Outgoing::Update(whose) => connection.update_keys(*whose == KeyUpdate::Both)?,
            }
            uncounted(|| drop(self.0.pop_front()));
        }
        Ok(())
    }
}
