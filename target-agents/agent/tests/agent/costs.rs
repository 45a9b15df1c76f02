//! What the meters include, and what they leave out.

use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, Setup, encode};

fn peak(pair: &Pair, side: usize, field: &str) -> u64 {
    pair.last(side)[field].as_u64().unwrap()
}

fn measured(rig: &mut Rig, kex: &str, signature: &str) -> Setup {
    let setup = rig.setup("1.2", kex, signature);
    setup.both(json!({"measure_memory": true}))
}

#[test]
fn memory_is_null_unless_asked_for() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let pair = Pair::run(&mut rig, &setup);
    assert_eq!(pair.last(CLIENT)["peak_heap_bytes"], Value::Null);
    assert_eq!(pair.last(CLIENT)["peak_stack_bytes"], Value::Null);
    assert!(peak(&pair, CLIENT, "cpu_ns") > 0);
}

#[test]
fn the_first_handshake_is_charged_no_more_heap_than_a_later_one() {
    let mut rig = Rig::new();
    let setup = measured(&mut rig, "ML-KEM-768", "ML-DSA-65");
    let [first, second] = [(); 2].map(|()| {
        let pair = Pair::run(&mut rig, &setup);
        [CLIENT, SERVER].map(|side| peak(&pair, side, "peak_heap_bytes"))
    });
    for side in [CLIENT, SERVER] {
        assert!(
            first[side].abs_diff(second[side]) < second[side] / 50,
            "{first:?} {second:?}"
        );
    }
}

#[test]
fn liboqs_is_charged_to_the_side_that_calls_it() {
    const PUBLIC_KEY_BYTES: u64 = 261_120;
    let mut rig = Rig::new();
    let setup = measured(&mut rig, "Classic-McEliece-348864", "ECDSA-P256");
    let pair = Pair::run(&mut rig, &setup);
    for side in [CLIENT, SERVER] {
        // Each holds the key, the message, and what is signed.
        assert!(peak(&pair, side, "peak_heap_bytes") > 3 * PUBLIC_KEY_BYTES);
    }
    // Only the server generates the key, whose matrix is on the stack.
    assert!(peak(&pair, SERVER, "peak_stack_bytes") > PUBLIC_KEY_BYTES);
    assert!(peak(&pair, CLIENT, "peak_stack_bytes") < PUBLIC_KEY_BYTES / 4);
}

#[test]
fn the_control_channel_is_not_charged() {
    let mut rig = Rig::new();
    let setup = measured(&mut rig, "X25519", "ECDSA-P256");
    let mut pair = Pair::run(&mut rig, &setup);
    let peaks =
        |pair: &Pair| ["peak_heap_bytes", "peak_stack_bytes"].map(|f| peak(pair, SERVER, f));
    let before = peaks(&pair);
    for _ in 0..300 {
        pair.step(CLIENT, json!({"send": encode([1; 1000])}));
        pair.step(SERVER, json!({"send": encode([2; 1000])}));
        pair.settle();
    }
    pair.step(SERVER, json!({"datagram": encode(vec![0; 60_000])}));
    assert_eq!(pair.gathered(SERVER, "received").len(), 300);
    let [heap, stack] = peaks(&pair);
    assert_eq!(heap, before[0]);
    // OpenSSL's own path for data may be a little deeper than the handshake's.
    assert!(stack < before[1] + 1000, "{stack} {before:?}");
}
