//! What an established endpoint has been told to send, in order.
//!
//! OpenSSL writes nothing while a KeyUpdate of its own is unacknowledged, so orders wait here.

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

pub enum Order {
    Data(Vec<u8>),
    Update(KeyUpdate),
}

#[derive(Default)]
pub struct Outbox(VecDeque<Order>);

impl Outbox {
    pub fn push(&mut self, order: Order) {
        self.0.push_back(order);
    }

    pub fn waiting(&self) -> usize {
        self.0.len()
    }

    /// Carries orders out, up to the first that must wait.
    pub fn flush(&mut self, connection: &mut Connection) -> Result<(), Stop> {
        while let Some(order) = self.0.front() {
            match order {
                Order::Data(data) => connection.write(data)?,
                Order::Update(whose) => connection.update_keys(*whose == KeyUpdate::Both)?,
            }
            uncounted(|| drop(self.0.pop_front()));
        }
        Ok(())
    }
}
