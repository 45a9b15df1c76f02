//! The agent's speed as a ratio to liboqs's own, both measured in one run.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::{Value, json};

use crate::process::output;
use crate::target::Target;
use crate::{agent, liboqs};

/// The two take turns, and each keeps its best mean: other work on the machine only adds time.
const LEAST_ROUNDS: usize = 7;
const MOST_ROUNDS: usize = 40;
/// A best mean counts once this many rounds are close to it. A virtual machine's neighbours slow
/// it for seconds on end, and a side that never ran undisturbed would flatter the other.
const CLOSE_ROUNDS: usize = 3;
const CLOSE_RATIO: f64 = 1.03;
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
        let best_us = best_means_us(&agent, &programs, case)?;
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

/// The agent's and liboqs's, for each operation.
fn best_means_us(agent: &Path, programs: &Path, case: &Case) -> Result<Vec<(f64, f64)>> {
    let (mut ours, mut theirs) = (Rounds::default(), Rounds::default());
    for round in 1..=MOST_ROUNDS {
        eprintln!("    {}: round {round}", case.algorithm);
        ours.try_round(|| agent_means_us(agent, case))?;
        theirs.try_round(|| liboqs_means_us(programs, case))?;
        if round >= LEAST_ROUNDS
            && let Some((ours, theirs)) = ours.best_us().zip(theirs.best_us())
        {
            return Ok(ours.into_iter().zip(theirs).collect());
        }
    }
    bail!(
        "the machine is too busy: {}'s times did not settle in {MOST_ROUNDS} rounds",
        case.algorithm
    )
}

/// Each operation's means, lowest first, from the rounds that had a core to themselves.
#[derive(Default)]
struct Rounds([Vec<f64>; 3]);

impl Rounds {
    /// Both programs time by the wall clock, so a round that shared its core could favour either.
    fn try_round(&mut self, round: impl FnOnce() -> Result<Vec<f64>>) -> Result<()> {
        let (start, cpu_start_s) = (Instant::now(), childrens_cpu_s()?);
        let means_us = round()?;
        if childrens_cpu_s()? - cpu_start_s >= LEAST_CPU_SHARE * start.elapsed().as_secs_f64() {
            self.add(&means_us);
        }
        Ok(())
    }

    fn add(&mut self, means_us: &[f64]) {
        for (means, mean) in self.0.iter_mut().zip(means_us) {
            means.push(*mean);
            means.sort_by(f64::total_cmp);
        }
    }

    /// None until every operation's lowest mean has settled.
    fn best_us(&self) -> Option<Vec<f64>> {
        let settled = |means: &Vec<f64>| {
            (*means.get(CLOSE_ROUNDS - 1)? <= CLOSE_RATIO * means[0]).then(|| means[0])
        };
        self.0.iter().map(settled).collect()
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

#[cfg(test)]
mod tests {
    use super::Rounds;

    #[test]
    fn a_best_mean_counts_only_when_other_rounds_come_close_to_it() {
        let mut rounds = Rounds::default();
        for last in [30.0, 36.0, 35.0, 30.5] {
            rounds.add(&[10.0, 20.0, last]);
            assert_eq!(rounds.best_us(), None);
        }
        rounds.add(&[9.9, 26.0, 30.2]);
        assert_eq!(rounds.best_us(), Some(vec![9.9, 20.0, 30.0]));
    }
}
