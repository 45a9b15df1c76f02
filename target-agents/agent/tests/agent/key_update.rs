//! DTLS 1.3's KeyUpdate.

use serde_json::json;

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, encode};

/// The low bits of the epoch of a side's last datagram (RFC 9147, 4).
fn epoch_bits(pair: &Pair, side: usize) -> u8 {
    let last = pair.sent.iter().rfind(|(sender, _)| *sender == side);
    last.unwrap().1[0] & 3
}

#[test]
fn data_then_goes_under_the_next_epoch() {
    for side in [CLIENT, SERVER] {
        for (whose, peers_epoch) in [("own", 3), ("both", 4)] {
            let mut rig = Rig::new();
            let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
            let mut pair = Pair::run(&mut rig, &setup);
            pair.step(side, json!({"update_keys": whose}));
            pair.settle();
            for (sender, epoch) in [(side, 4), (1 - side, peers_epoch)] {
                pair.step(sender, json!({"send": encode("WILCO")}));
                pair.settle();
                assert_eq!(pair.gathered(1 - sender, "received"), [encode("WILCO")]);
                assert_eq!(epoch_bits(&pair, sender), epoch % 4, "{side} {whose}");
            }
        }
    }
}

#[test]
fn a_message_waits_for_the_acknowledgement() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let mut pair = Pair::run(&mut rig, &setup);
    pair.step(CLIENT, json!({"update_keys": "own", "send": encode("A")}));
    pair.step(CLIENT, json!({"send": encode("B")}));
    assert_eq!(pair.last(CLIENT)["unsent"], 2);
    pair.settle();
    assert_eq!(pair.last(CLIENT)["unsent"], 0);
    assert_eq!(pair.gathered(SERVER, "received"), ["A", "B"].map(encode));
}

#[test]
fn dtls_12_has_none() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "X25519", "ECDSA-P256");
    let pair = Pair::run(&mut rig, &setup);
    let fields = json!({"endpoint": "client", "now_us": pair.now_us, "update_keys": "own"});
    pair.rig.refuses("step", fields, "bad-request", "DTLS 1.3");
}
