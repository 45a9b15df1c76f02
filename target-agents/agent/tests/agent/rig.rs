//! Speaks the agent's protocol.

use aerorig_agent::Agent;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const NOW: u64 = 1_800_000_000;
pub const DAY: u64 = 86_400;
pub const VERSIONS: [&str; 2] = ["1.2", "1.3"];

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn decode(text: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

pub fn merged(mut base: Value, changes: &Value) -> Value {
    let changes = changes.as_object().unwrap().clone();
    base.as_object_mut().unwrap().extend(changes);
    base
}

/// What the two `open` commands hold.
#[derive(Clone)]
pub struct Setup {
    pub client: Value,
    pub server: Value,
    pub authority: Value,
}

impl Setup {
    pub fn client(mut self, changes: Value) -> Self {
        self.client = merged(self.client, &changes);
        self
    }

    pub fn server(mut self, changes: Value) -> Self {
        self.server = merged(self.server, &changes);
        self
    }

    pub fn both(self, changes: Value) -> Self {
        self.client(changes.clone()).server(changes)
    }
}

/// The fields of `open` that present an issued certificate.
pub fn presenting(issued: &Value) -> Value {
    json!({"chain": [issued["certificate"]], "key": issued["key"]})
}

pub struct Rig(pub Agent);

impl Rig {
    pub fn new() -> Self {
        let mut rig = Self(Agent::new());
        rig.reset("07");
        rig
    }

    pub fn reset(&mut self, seed: &str) {
        self.call("reset", json!({"seed": seed}));
    }

    pub fn reply(&mut self, command: &str, fields: Value) -> Value {
        let request = merged(json!({"v": 1, "id": 9, "cmd": command}), &fields);
        serde_json::from_str(&self.0.answer(request.to_string().as_bytes())).unwrap()
    }

    pub fn call(&mut self, command: &str, fields: Value) -> Value {
        let mut reply = self.reply(command, fields);
        assert_eq!(reply["error"], Value::Null, "{command}");
        reply["result"].take()
    }

    #[track_caller]
    pub fn refuses(&mut self, command: &str, fields: Value, kind: &str, words: &str) {
        let reply = self.reply(command, fields);
        let message = reply["error"]["message"].as_str().unwrap_or_default();
        assert!(message.contains(words), "{words:?} is not in {reply}");
        assert_eq!(reply["error"]["kind"], kind, "{reply}");
    }

    pub fn issue(&mut self, algorithm: &str, issuer: Option<&Value>, changes: Value) -> Value {
        let issuer = issuer.map(|ca| json!({"certificate": ca["certificate"], "key": ca["key"]}));
        let order = json!({
            "algorithm": algorithm, "subject": "ground.test", "issuer": issuer, "ca": false,
            "not_before": NOW - DAY, "not_after": NOW + DAY, "minimal": false,
        });
        self.call("issue", merged(order, &changes))
    }

    pub fn authority(&mut self, algorithm: &str) -> Value {
        self.issue(algorithm, None, json!({"subject": "Test CA", "ca": true}))
    }

    /// Server authentication, with a leaf straight under the authority.
    pub fn setup(&mut self, dtls: &str, kex: &str, signature: &str) -> Setup {
        let authority = self.authority(signature);
        let leaf = self.issue(signature, Some(&authority), json!({}));
        let common = json!({
            "dtls": dtls, "kex": [kex], "signatures": [signature], "mtu": 1200,
            "trust": [authority["certificate"]], "unix_time": NOW,
        });
        Setup {
            client: json!({
                "endpoint": "client", "role": "client", "verify_peer": true,
                "peer_name": "ground.test",
            }),
            server: json!({"endpoint": "server", "role": "server", "verify_peer": false}),
            authority,
        }
        .both(common)
        .server(presenting(&leaf))
    }

    pub fn mutual_setup(&mut self, dtls: &str, kex: &str, signature: &str) -> Setup {
        let setup = self.setup(dtls, kex, signature);
        let subject = json!({"subject": "aircraft.test"});
        let leaf = self.issue(signature, Some(&setup.authority), subject);
        setup
            .client(presenting(&leaf))
            .server(json!({"verify_peer": true, "peer_name": "aircraft.test"}))
    }
}
