//! The agent's protocol, and the files of certificates and keys that it reads.

use std::cell::RefCell;

use aerorig_agent::Agent;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// The first would send to any address, and the others are slow on purpose.
const LEFT_OUT: [&str; 3] = ["go_live", "speed", "known_answers"];
const SEPARATOR: &[u8] = b"\xFE\xED\xFA\xCE";

thread_local! {
    static AGENT: RefCell<Agent> = RefCell::default();
}

/// Every line gets one line in reply, with its id and either a result or an error.
pub fn requests(data: &[u8]) {
    reset();
    for line in data.split(|&byte| byte == b'\n') {
        let request: Value = serde_json::from_slice(line).unwrap_or_default();
        if !LEFT_OUT.iter().any(|&name| request["cmd"] == name) {
            assert_eq!(ask(line)["id"].as_u64(), request["id"].as_u64());
        }
    }
}

/// Takes a file of certificates and, after the separator, that of a key.
pub fn credentials(data: &[u8]) {
    reset();
    let mut windows = data.windows(SEPARATOR.len());
    let (file, key) = match windows.position(|each| each == SEPARATOR) {
        Some(at) => (&data[..at], Some(&data[at + SEPARATOR.len()..])),
        None => (data, None),
    };
    let encode = |bytes| BASE64_STANDARD.encode(bytes);
    let (file, key) = (encode(file), key.map(encode));
    for request in [
        json!({"v": 1, "id": 1, "cmd": "import", "certificates": file, "key": key}),
        json!({"v": 1, "id": 1, "cmd": "identify", "public_key": file}),
    ] {
        ask(request.to_string().as_bytes());
    }
}

fn reset() {
    let request = json!({"v": 1, "id": 0, "cmd": "reset", "seed": "07".repeat(32)});
    assert_eq!(ask(request.to_string().as_bytes())["result"], json!({}));
}

fn ask(line: &[u8]) -> Value {
    let text = AGENT.with_borrow_mut(|agent| agent.answer(line));
    assert!(!text.contains('\n'));
    let reply: Value = serde_json::from_str(&text).expect("a reply is JSON");
    assert_ne!(reply["result"].is_null(), reply["error"].is_null());
    reply
}
