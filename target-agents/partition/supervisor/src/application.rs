//! An application as the supervisor sees it.

use std::fs;
use std::time::Instant;

use aerorig_applications::{ORDER_BYTES, Outcome};
use aerorig_ports::{PORT_BYTES, Port, Received};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::process::{PATIENCE, Process};

#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Sender,
    Receiver,
}

pub struct Application {
    pub process: Process,
    role: Role,
    orders: Port,
    calls: Port,
}

impl Application {
    pub fn start(launcher: &[String], role: Role) -> Outcome<Self> {
        let ((orders, input), (calls, output)) = (Port::pair()?, Port::pair()?);
        let name = match role {
            Role::Sender => "sender",
            Role::Receiver => "receiver",
        };
        Ok(Self {
            process: Process::start(launcher, name, &[], [input, output])?,
            role,
            orders,
            calls,
        })
    }

    /// Gives an order, has `answer` reply to each call that it makes, and returns its report.
    pub fn obey(
        &self,
        order: &Value,
        mut answer: impl FnMut(&[u8]) -> Outcome<Vec<u8>>,
    ) -> Outcome<Value> {
        let ended = || Ok(json!({"error": "the application has ended"}));
        let order = order.to_string();
        if order.len() > ORDER_BYTES {
            return Err("the order is too long".into());
        }
        if self.orders.send(order.as_bytes(), &[]).is_err() {
            return ended();
        }
        let mut buffer = vec![0; ORDER_BYTES];
        loop {
            let ready = Port::first_ready(&[&self.orders, &self.calls], Instant::now() + PATIENCE)?;
            if ready.ok_or("the application gave no report")? == 0 {
                return match self.orders.receive(&mut buffer)? {
                    Received::Message(report) => Ok(serde_json::from_slice(report)?),
                    Received::Closed => ended(),
                };
            }
            let Received::Message(call) = self.calls.receive(&mut buffer[..=PORT_BYTES])? else {
                return ended();
            };
            if self.calls.send(&answer(call)?, &[]).is_err() {
                return ended();
            }
        }
    }

    pub fn status(&mut self) -> Outcome<Value> {
        Ok(json!({
            "role": self.role,
            "pid": self.process.id(),
            "running": self.process.is_running()?,
            "sha256": hex::encode(Sha256::digest(fs::read(&self.process.file)?)),
        }))
    }
}
