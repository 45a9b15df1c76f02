//! Classical DTLS 1.2 against the system's own `openssl`, which has none of the patches.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use crate::rig::{Rig, Setup, decode, encode, items, merged, presenting};

const OPENSSL: &str = "/usr/bin/openssl";
const PATIENCE: Duration = Duration::from_secs(30);
const CASES: [(&str, &str); 5] = [
    ("P-384", "ECDSA-P384"),
    ("X25519", "ECDSA-P256"),
    ("secp256k1", "ECDSA-P256"),
    ("P-256", "RSA-2048"),
    ("P-256", "ECDSA-brainpoolP384r1"),
];
/// OpenSSL 3.0's DTLS server can't use these keys, even with its own client.
const CLIENT_ONLY: [(&str, &str); 2] = [("P-256", "RSA-PSS-2048"), ("X25519", "Ed25519")];

/// `openssl s_client` or `s_server`, which requires a good certificate of the agent.
struct Stock {
    child: Child,
    folder: PathBuf,
}

impl Stock {
    fn start(own: &Value, kex: &str, arguments: &[&str]) -> Self {
        let name = format!("{}-{}", arguments[0], process::id());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&folder).unwrap();
        for (file, pem) in [
            ("ca", &own["trust"][0]),
            ("cert", &own["chain"][0]),
            ("key", &own["key"]),
        ] {
            fs::write(folder.join(file), pem.as_str().unwrap()).unwrap();
        }
        let groups = match kex {
            "secp256k1" => "secp256k1:P-256",
            _ => "X25519:P-256:P-384:brainpoolP384r1",
        };
        let child = Command::new(OPENSSL)
            .args(arguments)
            .args(["-dtls1_2", "-CAfile", "ca", "-cert", "cert", "-key", "key"])
            .args(["-verify_return_error", "-groups", groups])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Debian's openssl package is installed");
        Self { child, folder }
    }

    fn line_starting(&mut self, start: &str) -> String {
        let lines = BufReader::new(self.child.stdout.as_mut().unwrap()).lines();
        lines
            .map(Result::unwrap)
            .find(|line| line.starts_with(start))
            .unwrap()
    }

    /// Runs the agent's endpoint over `socket` until it has the stock peer's line of data.
    fn converse(&mut self, rig: &mut Rig, endpoint: &str, socket: &UdpSocket) -> Value {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(b"ping\n")
            .unwrap();
        socket
            .set_read_timeout(Some(Duration::from_millis(50)))
            .unwrap();
        let (start, mut buffer, mut fields) = (Instant::now(), [0; 65_536], json!({}));
        loop {
            let step = json!({"endpoint": endpoint, "now_us": start.elapsed().as_micros() as u64});
            let result = rig.call("step", merged(step, &fields));
            assert!(
                result["error"].is_null() && start.elapsed() < PATIENCE,
                "{endpoint}: {result}"
            );
            for datagram in items(&result["datagrams"]) {
                socket.send(&decode(datagram)).unwrap();
            }
            if fields["send"].is_string() {
                self.line_starting("pong");
                return result["negotiated"].clone();
            }
            fields = if result["received"] == json!([encode("ping\n")]) {
                json!({"send": encode("pong\n")})
            } else if let Ok((length, sender)) = socket.recv_from(&mut buffer) {
                socket.connect(sender).unwrap();
                json!({"datagram": encode(&buffer[..length])})
            } else {
                json!({})
            };
        }
    }
}

impl Drop for Stock {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        fs::remove_dir_all(&self.folder).unwrap();
    }
}

/// The stock peer checks certificates against the real time.
fn setup(rig: &mut Rig, kex: &str, signature: &str) -> Setup {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let dates = json!({"not_before": 0, "not_after": now + 3600});
    let ca = merged(json!({"subject": "Test CA", "ca": true}), &dates);
    let ca = rig.issue(signature, None, ca);
    let leaf = rig.issue(signature, Some(&ca), dates);
    rig.setup("1.2", kex, "ECDSA-P256")
        .both(presenting(&leaf))
        .both(json!({
            "trust": [ca["certificate"]], "unix_time": now, "verify_peer": true,
            "signatures": [signature], "cookie": true, "tickets": 1,
        }))
}

fn assert_negotiated(negotiated: &Value, kex: &str, signature: &str) {
    let found = ["kex", "peer_signature", "peer_verified"].map(|field| &negotiated[field]);
    assert_eq!(json!(found), json!([kex, signature, true]));
}

#[test]
fn a_stock_client_connects() {
    for (kex, signature) in CASES.into_iter().chain(CLIENT_ONLY) {
        let mut rig = Rig::new();
        let setup = setup(&mut rig, kex, signature);
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap().to_string();
        let mut stock = Stock::start(&setup.client, kex, &["s_client", "-connect", &address]);
        rig.call("open", setup.server);
        assert_negotiated(&stock.converse(&mut rig, "server", &socket), kex, signature);
    }
}

#[test]
fn a_stock_server_accepts() {
    for (kex, signature) in CASES {
        let mut rig = Rig::new();
        let setup = setup(&mut rig, kex, signature);
        let arguments = ["s_server", "-accept", "127.0.0.1:0", "-Verify", "1"];
        let mut stock = Stock::start(&setup.server, kex, &arguments);
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket
            .connect(&stock.line_starting("ACCEPT ")["ACCEPT ".len()..])
            .unwrap();

        rig.call("open", setup.client);
        assert_negotiated(&stock.converse(&mut rig, "client", &socket), kex, signature);
    }
}
