//! The envelope of requests and replies, and the commands.

use std::net::SocketAddr;

use aerorig_provider::Clocks;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::bytes::Bytes;
use crate::endpoint::{Config, KeyUpdate};
use crate::error::{Error, Result, require};
use crate::live::Poll;
use crate::pki;

const VERSION: u64 = 1;

#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Hello {},
    Algorithms {},
    Reset {
        seed: Option<String>,
    },
    Issue(pki::Order),
    Revoke(pki::Revocation),
    Import {
        certificates: Bytes,
        key: Option<Bytes>,
        password: Option<String>,
    },
    Identify {
        public_key: Bytes,
    },
    Open(Box<Config>),
    GoLive {
        endpoint: String,
        peer: SocketAddr,
    },
    AwaitSocket {
        endpoint: String,
        at: String,
    },
    Poll(Poll),
    Step {
        endpoint: String,
        now_us: u64,
        datagram: Option<Bytes>,
        update_keys: Option<KeyUpdate>,
        send: Option<Bytes>,
        timer_s: Option<f64>,
    },
    Rehearse {
        endpoint: String,
        peer: String,
    },
    Save {
        endpoint: String,
    },
    Close {
        endpoint: String,
    },
    Speed {
        algorithm: String,
        seconds: f64,
        #[serde(default)]
        clocks: Clocks,
    },
    KnownAnswers {
        algorithm: String,
    },
}

/// Reads a request. Its id is returned even if the rest is wrong, so that the reply can name it.
pub fn parse(line: &[u8]) -> (Option<u64>, Result<Command>) {
    match serde_json::from_slice::<Map<String, Value>>(line) {
        Ok(mut fields) => {
            let id = fields.remove("id").and_then(|id| id.as_u64());
            (id, command(id, fields))
        }
        Err(error) => {
            let message = format!("a request is one JSON object on a line: {error}");
            (None, Err(Error::BadRequest(message)))
        }
    }
}

fn command(id: Option<u64>, mut fields: Map<String, Value>) -> Result<Command> {
    let version = fields.remove("v").and_then(|version| version.as_u64());
    require!(version.is_some(), "a request needs `v`, a whole number");
    if version != Some(VERSION) {
        let message = format!("this agent speaks version {VERSION} of the protocol");
        return Err(Error::Unsupported(message));
    }
    require!(id.is_some(), "a request needs `id`, a whole number");
    serde_json::from_value(fields.into()).map_err(Error::bad_request)
}

pub fn reply(id: Option<u64>, outcome: Result<Value>) -> String {
    match outcome {
        Ok(result) => json!({"v": VERSION, "id": id, "result": result}),
        Err(error) => json!({"v": VERSION, "id": id, "error": error}),
    }
    .to_string()
}
