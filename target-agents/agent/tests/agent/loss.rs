//! Lost datagrams, and the retransmission timer.

use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, VERSIONS, encode};

#[test]
fn each_datagram_may_be_lost() {
    for dtls in VERSIONS {
        for (cookie, tickets) in [(false, 0), (true, 1)] {
            let mut rig = Rig::new();
            let setup = rig.mutual_setup(dtls, "X25519MLKEM768", "ML-DSA-44");
            let setup = setup.both(json!({"cookie": cookie, "tickets": tickets}));
            let datagrams = Pair::run(&mut rig, &setup).sent.len();
            for lost in 0..datagrams {
                let case = format!("{dtls}, cookie {cookie}, {lost} of {datagrams} lost");
                let pair = Pair::open(&mut rig, &setup).with_fault(|number, _| number != lost);
                let mut pair = pair.handshake();
                assert!(pair.sent.len() > lost, "{case}");
                pair.assert_works(&case);
            }
        }
    }
}

#[test]
fn a_dtls13_client_waits_for_the_ack() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let ack = Pair::run(&mut rig, &setup).sent.len() - 1;
    let pair = Pair::open(&mut rig, &setup).with_fault(|number, _| number != ack);
    let mut pair = pair.handshake();
    assert_eq!(pair.sent[ack].0, SERVER);

    // It resends its Finished when the timer expires, and the second ACK ends the handshake.
    let [.., expiry, last] = &pair.steps[CLIENT][..] else {
        panic!("too few steps");
    };
    assert_eq!(expiry["timer_expired"], true);
    assert_eq!(expiry["state"], "handshaking");
    assert_eq!(expiry["negotiated"], Value::Null);
    assert_eq!(last["state"], "established");
    pair.assert_works("lost ACK");
}

#[test]
fn data_that_overtakes_the_ack_is_not_lost() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let mut pair = Pair::open(&mut rig, &setup).with_fault(|_, _| false);
    pair.step(CLIENT, json!({}));
    for number in 0..3 {
        let (sender, datagram) = pair.sent[number].clone();
        pair.step(1 - sender, json!({"datagram": encode(datagram)}));
    }
    assert_eq!(pair.last(SERVER)["state"], "established");
    pair.step(SERVER, json!({"send": encode("early")}));
    for number in [4, 3] {
        pair.step(CLIENT, json!({"datagram": encode(&pair.sent[number].1)}));
    }
    assert_eq!(pair.last(CLIENT)["state"], "established");
    assert_eq!(pair.gathered(CLIENT, "received"), [json!(encode("early"))]);
}

/// The timeouts, in seconds, of a client that is never answered.
fn timeouts_s(timer_s: Value) -> Vec<u64> {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let pair = Pair::open(&mut rig, &setup.both(json!({"timer_s": timer_s})));
    let pair = pair.with_fault(|_, _| false).handshake();
    assert_eq!(pair.last(CLIENT)["state"], "failed");
    assert_eq!(pair.last(CLIENT)["error"], "read timeout expired");
    let steps = pair.steps[CLIENT].iter();
    let mut times_us: Vec<u64> = steps.filter_map(|s| s["deadline_us"].as_u64()).collect();
    times_us.insert(0, 0);
    times_us
        .windows(2)
        .map(|t| (t[1] - t[0]) / 1_000_000)
        .collect()
}

#[test]
fn timeouts_double_up_to_a_ceiling_and_the_thirteenth_is_fatal() {
    let then = |start: &[u64], ceiling| [start, &vec![ceiling; 13 - start.len()]].concat();
    assert_eq!(timeouts_s(Value::Null), then(&[1, 2, 4, 8, 16, 32], 60));
    assert_eq!(timeouts_s(json!(10)), then(&[10, 20, 40], 60));
    assert_eq!(timeouts_s(json!(100)), then(&[100, 200], 400));
    assert_eq!(timeouts_s(json!(3000)), then(&[3000], 4294));
    assert_eq!(timeouts_s(json!(1e9)), then(&[], 4294));
}

#[test]
fn a_step_sets_the_timers_that_start_after_it() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "X25519", "ECDSA-P256");
    let mut pair = Pair::open(&mut rig, &setup);
    pair.step(CLIENT, json!({"timer_s": 7.5}));
    pair.step(CLIENT, json!({"timer_s": 90}));
    assert_eq!(pair.last(CLIENT)["deadline_us"], 7_500_000);
}

#[test]
fn the_stock_timer_floods_a_slow_link() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "ML-KEM-768", "ML-DSA-65");
    let [stock, long] = [Value::Null, json!(30)].map(|timer_s| {
        let mut pair = Pair::open(&mut rig, &setup.clone().both(json!({"timer_s": timer_s})));
        pair.bit_rate = 31_500;
        let mut pair = pair.handshake();
        pair.assert_works("slow link");
        (pair.expiries(), pair.bytes())
    });
    assert_eq!(long.0, 0);
    assert!(
        stock.0 > 0 && stock.1 > long.1 * 3 / 2,
        "{stock:?} {long:?}"
    );
}
