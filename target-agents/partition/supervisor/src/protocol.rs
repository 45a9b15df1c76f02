//! The rig's commands. The envelope is that of the agent's protocol, and bytes are hexadecimal.

use aerorig_applications::{Hex, Outcome};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::application::Role;
use crate::exercise::exercise;
use crate::module::Module;
use crate::partition::Configuration;
use crate::process::Signal;

const VERSION: u64 = 1;

#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "snake_case", deny_unknown_fields)]
enum Command {
    Hello {},
    Boot {
        launcher: Vec<String>,
        applications: Vec<Role>,
    },
    Load(Configuration),
    Unload {},
    Status {},
    Order {
        application: u8,
        order: Value,
    },
    Inject {
        application: u8,
        message: Hex,
    },
    Signal {
        application: Option<u8>,
        signal: Signal,
    },
    Exercise {
        plaintext_bytes: usize,
        rounds: u32,
    },
}

pub fn answer(module: &mut Module, line: &[u8]) -> Value {
    let mut id = None;
    let outcome = parse(line, &mut id).and_then(|command| carry_out(module, command));
    match outcome {
        Ok(result) => json!({"v": VERSION, "id": id, "result": result}),
        Err(error) => json!({"v": VERSION, "id": id, "error": {"message": error.to_string()}}),
    }
}

/// The id is set even if the rest is wrong, so that the reply can name it.
fn parse(line: &[u8], id: &mut Option<u64>) -> Outcome<Command> {
    let mut fields: Map<String, Value> = serde_json::from_slice(line)?;
    *id = fields.remove("id").and_then(|id| id.as_u64());
    if id.is_none() || fields.remove("v") != Some(VERSION.into()) {
        return Err(format!("a request needs an `id`, and {VERSION} as its `v`").into());
    }
    Ok(serde_json::from_value(fields.into())?)
}

fn carry_out(module: &mut Module, command: Command) -> Outcome<Value> {
    Ok(match command {
        Command::Hello {} => {
            json!({"version": env!("CARGO_PKG_VERSION"), "arch": std::env::consts::ARCH})
        }
        Command::Boot {
            launcher,
            applications,
        } => {
            module.boot(launcher, &applications)?;
            json!({})
        }
        Command::Load(configuration) => json!(module.load(&configuration)?),
        Command::Unload {} => json!(module.unload()?),
        Command::Status {} => module.status()?,
        Command::Order { application, order } => module.order(application, &order)?,
        Command::Inject {
            application,
            message,
        } => json!({"reply": Hex(module.call(application, &message.0)?.reply)}),
        Command::Signal {
            application,
            signal,
        } => {
            module.signal(application, signal)?;
            json!({})
        }
        Command::Exercise {
            plaintext_bytes,
            rounds,
        } => json!(exercise(module, plaintext_bytes, rounds)?),
    })
}
