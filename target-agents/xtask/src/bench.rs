//! The agent's speed as a ratio to liboqs's own, both measured in one run.
//!
//! The two run at the same time on one core, so whatever slows the machine slows both alike. Taking
//! turns would not do: a virtual machine's speed shifts by more than 10 % from second to second.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::process::output;
use crate::target::Target;
use crate::{agent, liboqs};

/// Odd, for the median, and enough for Falcon's key generation, whose time varies by a third.
const ROUNDS: usize = 21;
/// The least that liboqs's programs accept.
const SECONDS: u32 = 1;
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
    keep_to_one_core()?;
    let mut table = String::from("algorithm   operation  ratio  lowest highest");
    let mut within = true;
    for case in &CASES {
        let mut rounds = Vec::new();
        for round in 1..=ROUNDS {
            eprintln!("    {}: round {round} of {ROUNDS}", case.algorithm);
            rounds.push(ratios(&agent, &programs, case)?);
        }
        for (index, operation) in case.operations.iter().enumerate() {
            let mut sorted: Vec<f64> = rounds.iter().map(|round| round[index]).collect();
            sorted.sort_by(f64::total_cmp);
            let [lowest, median, highest] = [0, ROUNDS / 2, ROUNDS - 1].map(|rank| sorted[rank]);
            table += &format!(
                "\n{:11} {operation:9} {median:6.3} {lowest:7.3} {highest:7.3}",
                case.algorithm
            );
            within &= median <= HIGHEST_RATIO;
        }
    }
    println!("{table}");
    ensure!(within, "a ratio is over {HIGHEST_RATIO:.2}");
    Ok(())
}

/// The programs that this one starts inherit it.
fn keep_to_one_core() -> Result<()> {
    let mut cores = CpuSet::new();
    cores.set(sched_getcpu()?)?;
    Ok(sched_setaffinity(Pid::from_raw(0), &cores)?)
}

/// The agent's mean time over liboqs's, for each operation.
fn ratios(agent: &Path, programs: &Path, case: &Case) -> Result<Vec<f64>> {
    let mut agent = Command::new(agent)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    // Its start-up comes first, or it would end last, with the core to itself.
    ask_for_speed(&mut agent, case, 0)?;
    agent_means_us(&mut agent, case)?;

    ask_for_speed(&mut agent, case, SECONDS)?;
    let theirs = liboqs_means_us(programs, case)?;
    let ours = agent_means_us(&mut agent, case)?;
    agent.wait()?;
    Ok(ours.iter().zip(theirs).map(|(a, b)| a / b).collect())
}

fn ask_for_speed(agent: &mut Child, case: &Case, seconds: u32) -> Result<()> {
    let request = json!({
        "v": 1, "id": 1, "cmd": "speed",
        "algorithm": case.algorithm, "seconds": seconds, "clocks": "wall",
    });
    let input = agent.stdin.as_mut().context("the agent has no input")?;
    Ok(writeln!(input, "{request}")?)
}

fn agent_means_us(agent: &mut Child, case: &Case) -> Result<Vec<f64>> {
    let mut line = String::new();
    BufReader::new(agent.stdout.as_mut().context("the agent has no output")?)
        .read_line(&mut line)?;
    let reply: Value = serde_json::from_str(&line)?;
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
