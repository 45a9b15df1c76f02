//! DHE in DTLS 1.2, whose ServerKeyExchange gives the field's parameters and not its name.

use std::io::{self, ErrorKind, Read, Write};

use openssl::ssl::{Ssl, SslContext, SslMethod, SslOptions, SslStream, SslVersion};
use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair};
use crate::rig::{Rig, decode, encode, items};

/// The agent's server, as a socket that a client of this test's own can use.
struct ToServer {
    rig: Rig,
    replies: Vec<Vec<u8>>,
    last_step: Value,
}

impl Write for ToServer {
    fn write(&mut self, datagram: &[u8]) -> io::Result<usize> {
        let step = json!({"endpoint": "server", "now_us": 0, "datagram": encode(datagram)});
        self.last_step = self.rig.call("step", step);
        self.replies
            .extend(items(&self.last_step["datagrams"]).map(decode));
        Ok(datagram.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for ToServer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.replies.is_empty() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.replies.remove(0).as_slice().read(buffer)
    }
}

#[test]
fn a_client_that_lists_no_field_is_given_the_servers() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "ffdhe2048", "RSA-2048");
    rig.call("open", setup.server);

    let mut context = SslContext::builder(SslMethod::dtls()).unwrap();
    context
        .set_max_proto_version(Some(SslVersion::DTLS1_2))
        .unwrap();
    context.set_groups_list("X25519").unwrap();
    context.set_options(SslOptions::NO_QUERY_MTU);
    let mut ssl = Ssl::new(&context.build()).unwrap();
    ssl.set_mtu(1200).unwrap();
    let server = ToServer {
        rig,
        replies: Vec::new(),
        last_step: Value::Null,
    };
    let mut client = SslStream::new(ssl, server).unwrap();
    client.connect().unwrap();

    // RFC 7919, appendix A.1.
    let field = client.ssl().peer_tmp_key().unwrap().dh().unwrap();
    let prime = field.prime_p().to_hex_str().unwrap();
    assert!(prime.starts_with("FFFFFFFFFFFFFFFFADF85458") && prime.len() == 2048 / 4);
    assert_eq!(client.get_ref().last_step["negotiated"]["kex"], "ffdhe2048");
}

#[test]
fn a_client_refuses_a_field_that_it_was_not_given() {
    const HANDSHAKE_FAILURE: u8 = 40;
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "ffdhe2048", "RSA-2048");
    let suite = "TLS_DHE_RSA_WITH_AES_256_GCM_SHA384";
    let setup = setup.client(json!({"kex": ["ML-KEM-768"], "cipher_suite": suite}));
    Pair::run(&mut rig, &setup).assert_refused(CLIENT, "dh key", HANDSHAKE_FAILURE);
}
