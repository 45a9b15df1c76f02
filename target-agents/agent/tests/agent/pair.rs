//! A client and a server, joined by a link that carries one datagram at a time.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::rig::{Rig, Setup, decode, encode, items, merged};

pub const CLIENT: usize = 0;
pub const SERVER: usize = 1;
const NAMES: [&str; 2] = ["client", "server"];

/// Is given each datagram's number and bytes. It may alter them, and returns false to lose them.
type Fault<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) -> bool + 'a>;

pub struct Pair<'a> {
    pub rig: &'a mut Rig,
    fault: Fault<'a>,
    pub bit_rate: u64,
    pub now_us: u64,
    /// Every datagram with its sender, lost ones included.
    pub sent: Vec<(usize, Vec<u8>)>,
    /// Each side's results of `step`.
    pub steps: [Vec<Value>; 2],
    in_flight: VecDeque<(u64, usize, Vec<u8>)>,
    link_free_us: u64,
}

impl<'a> Pair<'a> {
    pub fn open(rig: &'a mut Rig, setup: &Setup) -> Self {
        rig.call("open", setup.client.clone());
        rig.call("open", setup.server.clone());
        Self {
            rig,
            fault: Box::new(|_, _| true),
            bit_rate: 10_000_000,
            now_us: 0,
            sent: Vec::new(),
            steps: Default::default(),
            in_flight: VecDeque::new(),
            link_free_us: 0,
        }
    }

    pub fn run(rig: &'a mut Rig, setup: &Setup) -> Self {
        Self::open(rig, setup).handshake()
    }

    pub fn with_fault(mut self, fault: impl FnMut(usize, &mut Vec<u8>) -> bool + 'a) -> Self {
        self.fault = Box::new(fault);
        self
    }

    pub fn handshake(mut self) -> Self {
        self.step(SERVER, json!({}));
        self.step(CLIENT, json!({}));
        self.settle();
        self
    }

    pub fn step(&mut self, side: usize, fields: Value) {
        let request = json!({"endpoint": NAMES[side], "now_us": self.now_us});
        let result = self.rig.call("step", merged(request, &fields));
        for mut datagram in items(&result["datagrams"]).map(decode) {
            let air_us = datagram.len() as u64 * 8_000_000 / self.bit_rate;
            self.link_free_us = self.link_free_us.max(self.now_us) + air_us;
            self.sent.push((side, datagram.clone()));
            if (self.fault)(self.sent.len() - 1, &mut datagram) {
                let arrival = (self.link_free_us, 1 - side, datagram);
                self.in_flight.push_back(arrival);
            }
        }
        self.steps[side].push(result);
    }

    /// Runs until nothing is in flight and no timer is running.
    pub fn settle(&mut self) {
        for _ in 0..50_000 {
            let deadline = |side| Some((self.last(side)["deadline_us"].as_u64()?, side));
            let timer = [CLIENT, SERVER].into_iter().filter_map(deadline).min();
            let due = |(at_us, ..): &mut (u64, _, _)| timer.is_none_or(|(t, _)| *at_us <= t);
            if let Some((at_us, side, datagram)) = self.in_flight.pop_front_if(due) {
                self.now_us = at_us;
                self.step(side, json!({"datagram": encode(datagram)}));
            } else if let Some((at_us, side)) = timer {
                self.now_us = at_us;
                self.step(side, json!({}));
            } else {
                return;
            }
        }
        panic!("the endpoints never came to rest");
    }

    pub fn last(&self, side: usize) -> &Value {
        self.steps[side].last().unwrap()
    }

    /// A list field of one side's steps, joined.
    pub fn gathered(&self, side: usize, field: &str) -> Vec<Value> {
        let steps = self.steps[side].iter();
        steps
            .flat_map(|step| items(&step[field]).cloned())
            .collect()
    }

    pub fn sizes(&self, side: usize) -> Vec<usize> {
        let own = self.sent.iter().filter(|(sender, _)| *sender == side);
        own.map(|(_, datagram)| datagram.len()).collect()
    }

    pub fn bytes(&self) -> usize {
        self.sent.iter().map(|(_, datagram)| datagram.len()).sum()
    }

    pub fn expiries(&self) -> usize {
        let steps = self.steps.iter().flatten();
        steps.filter(|step| step["timer_expired"] == true).count()
    }

    /// Both sides are established, and application data crosses both ways.
    #[track_caller]
    pub fn assert_works(&mut self, case: &str) {
        let errors = [CLIENT, SERVER].map(|side| self.last(side)["error"].to_string());
        for side in [CLIENT, SERVER] {
            let state = &self.last(side)["state"];
            assert_eq!(state, "established", "{case}: {} {errors:?}", NAMES[side]);
        }
        self.fault = Box::new(|_, _| true);
        for side in [CLIENT, SERVER] {
            let message = json!(encode(NAMES[side]));
            self.step(side, json!({"send": message}));
            self.settle();
            assert_eq!(self.gathered(1 - side, "received"), [message], "{case}");
        }
    }

    /// This side failed for this reason, and told the other with this alert.
    #[track_caller]
    pub fn assert_refused(&self, side: usize, reason: &str, alert: u8) {
        let error = self.last(side)["error"].as_str().unwrap_or("no error");
        assert!(error.contains(reason), "{reason:?} is not in {error:?}");
        for (side, direction) in [(side, "sent"), (1 - side, "received")] {
            let expected = [json!({"direction": direction, "code": alert})];
            assert_eq!(self.gathered(side, "alerts"), expected, "{error}");
            assert_eq!(self.last(side)["state"], "failed");
            assert!(self.steps[side].iter().all(|s| s["state"] != "established"));
        }
    }
}

impl Drop for Pair<'_> {
    fn drop(&mut self) {
        for name in NAMES {
            self.rig.reply("close", json!({"endpoint": name}));
        }
    }
}
