//! Shows how far the agent's own ways bias the CPU time that it reports, as two ratios: a
//! process's first handshake to its later ones, and measuring memory to not measuring it.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/agent/pair.rs"]
mod pair;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/agent/rig.rs"]
mod rig;

use std::env;
use std::process::Command;

use serde_json::json;

use crate::pair::Pair;
use crate::rig::Rig;

const PROCESSES: usize = 21;
const ROUNDS: usize = 11;
const CASES: [[&str; 3]; 4] = [
    ["1.3", "X25519", "ECDSA-P256"],
    ["1.3", "X25519MLKEM768", "ML-DSA-65"],
    ["1.2", "Kyber512", "Falcon-512"],
    ["1.2", "ffdhe2048", "RSA-2048"],
];

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// One seed throughout, so that every handshake does the same work.
fn ratios_in_this_process(dtls: &str, kex: &str, signature: &str) -> [f64; 2] {
    let mut rig = Rig::new();
    let setup = rig.setup(dtls, kex, signature);
    let mut cpu_ns = |measure_memory: bool| -> f64 {
        rig.reset("01");
        let setup = setup
            .clone()
            .both(json!({"measure_memory": measure_memory}));
        let pair = Pair::run(&mut rig, &setup);
        let steps = pair.steps.iter().flatten();
        steps.map(|step| step["cpu_ns"].as_f64().unwrap()).sum()
    };
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [cpu_ns(false), cpu_ns(true)]).collect();
    let [plain, measured] = [0, 1].map(|kind| median(rounds[1..].iter().map(|round| round[kind])));
    [rounds[0][0] / plain, measured / plain]
}

fn main() {
    if let [_, dtls, kex, signature] = &env::args().collect::<Vec<_>>()[..] {
        return println!("{:?}", ratios_in_this_process(dtls, kex, signature));
    }
    println!("{:32} first/later  measured/plain", "");
    for case in CASES {
        let run = |_| {
            let output = Command::new(env::current_exe().unwrap())
                .args(case)
                .output();
            serde_json::from_slice(&output.unwrap().stdout).unwrap()
        };
        let runs: Vec<[f64; 2]> = (0..PROCESSES).map(run).collect();
        let [first, measured] = [0, 1].map(|ratio| median(runs.iter().map(|run| run[ratio])));
        println!("{:32} {first:11.2} {measured:15.2}", case.join(" "));
    }
}
