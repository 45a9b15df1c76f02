//! The agent's speed as a ratio to liboqs's own, both measured in one run.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::{Value, json};

use crate::process::output;
use crate::target::Target;
use crate::{agent, liboqs};

/// The two take turns, and each keeps its best mean: other work on the machine only adds time.
const ROUNDS: usize = 7;
/// The least that liboqs's programs accept.
const SECONDS: u32 = 1;
const LEAST_CPU_SHARE: f64 = 0.98;
const HIGHEST_RATIO: f64 = 1.10;

struct Case {
    algorithm: &'static str,
    program: &'static str,
    /// As that program names them, in the order of the agent's reply.
    operations: [&'static str; 3],
}

const CASES: [Case; 2] = [
    Case {
        algorithm: "ML-KEM-768",
        program: "speed_kem",
        operations: ["keygen", "encaps", "decaps"],
    },
    Case {
        algorithm: "Falcon-512",
        program: "speed_sig",
        operations: ["keypair", "sign", "verify"],
    },
];

/// Prints the ratios, and fails if the agent is over 10 % slower at anything.
pub fn run(host: &Target) -> Result<()> {
    let agent = agent::build(host)?;
    let programs = liboqs::build_speed_programs(host)?;
    let mut rows = Vec::new();
    for case in &CASES {
        let (mut ours, mut theirs) = (Best::new(), Best::new());
        for round in 1..=ROUNDS {
            eprintln!("    {}: round {round} of {ROUNDS}", case.algorithm);
            ours.try_round(|| agent_means_us(&agent, case))?;
            theirs.try_round(|| liboqs_means_us(&programs, case))?;
        }
        let best_us = ours.means_us()?.into_iter().zip(theirs.means_us()?);
        rows.extend(
            case.operations
                .iter()
                .zip(best_us)
                .map(|(operation, best)| (case.algorithm, operation, best)),
        );
    }

    println!("algorithm   operation   agent µs  liboqs µs  ratio");
    let mut within = true;
    for (algorithm, operation, (ours, theirs)) in rows {
        let ratio = ours / theirs;
        println!("{algorithm:11} {operation:9} {ours:10.2} {theirs:10.2} {ratio:6.3}");
        within &= ratio <= HIGHEST_RATIO;
    }
    ensure!(within, "a ratio is over {HIGHEST_RATIO:.2}");
    Ok(())
}

/// Each operation's lowest mean, over the rounds that had a core to themselves.
struct Best([f64; 3]);

impl Best {
    fn new() -> Self {
        Self([f64::INFINITY; 3])
    }

    /// Both programs time by the wall clock, so a round that shared its core could favour either.
    fn try_round(&mut self, round: impl FnOnce() -> Result<Vec<f64>>) -> Result<()> {
        let (start, cpu_start_s) = (Instant::now(), childrens_cpu_s()?);
        let means_us = round()?;
        if childrens_cpu_s()? - cpu_start_s >= LEAST_CPU_SHARE * start.elapsed().as_secs_f64() {
            for (best, mean) in self.0.iter_mut().zip(means_us) {
                *best = best.min(mean);
            }
        }
        Ok(())
    }

    fn means_us(self) -> Result<[f64; 3]> {
        let measured = self.0.iter().all(|mean| mean.is_finite());
        ensure!(
            measured,
            "the machine is too busy: no round had a core to itself"
        );
        Ok(self.0)
    }
}

fn childrens_cpu_s() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

fn agent_means_us(agent: &Path, case: &Case) -> Result<Vec<f64>> {
    let request =
        json!({"v": 1, "id": 1, "cmd": "speed", "algorithm": case.algorithm, "seconds": SECONDS});
    let mut child = Command::new(agent)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    writeln!(
        child.stdin.take().context("the agent has no input")?,
        "{request}"
    )?;
    let reply: Value = serde_json::from_slice(&child.wait_with_output()?.stdout)?;
    (0..case.operations.len())
        .map(|index| reply["result"]["operations"][index]["mean_us"].as_f64())
        .collect::<Option<_>>()
        .with_context(|| format!("the agent replied {reply}"))
}

fn liboqs_means_us(programs: &Path, case: &Case) -> Result<Vec<f64>> {
    let duration = SECONDS.to_string();
    let table = output(Command::new(programs.join(case.program)).args([
        "--duration",
        &duration,
        case.algorithm,
    ]))?;
    // Its columns are the operation, the iterations, the total time and the mean.
    let mean_us = |operation: &&str| {
        let row = table
            .lines()
            .find(|line| line.split_whitespace().next() == Some(operation))?;
        row.split('|').nth(3)?.trim().parse().ok()
    };
    case.operations
        .iter()
        .map(mean_us)
        .collect::<Option<_>>()
        .with_context(|| format!("{} printed:\n{table}", case.program))
}
