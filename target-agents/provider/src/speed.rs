//! How long each operation takes, through the EVP calls and the provider that a handshake uses.

use std::mem;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::algorithms::{self, Algorithm, Kind};
use crate::evp::{Decapsulator, Encapsulator, Generator, Key, Signing, Verifying};
use crate::{Error, Result, load};

/// What liboqs's `speed_sig` signs, and so what the published figures are for.
const MESSAGE_BYTES: usize = 50;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clocks {
    #[default]
    WallAndCpu,
    /// For a benchmark against another program on the same core. Reading the CPU clock is a system
    /// call, at which the kernel hands the core over, so the waits would miss the timed calls.
    Wall,
}

#[derive(Clone, Copy)]
struct Repeat {
    duration: Duration,
    clocks: Clocks,
}

#[derive(Debug, Serialize)]
pub struct Speed {
    pub operations: Vec<Timing>,
    pub library: String,
}

#[derive(Debug, Serialize)]
pub struct Timing {
    pub operation: &'static str,
    pub iterations: u64,
    /// On the wall clock, so with any time for which the core was given to other work.
    pub mean_us: f64,
    pub population_stdev_us: f64,
    /// The thread's CPU time, with one reading of that clock.
    pub mean_cpu_us: Option<f64>,
    pub population_stdev_cpu_us: Option<f64>,
    /// Ticks of x86-64's time-stamp counter, which runs at the CPU's nominal clock rate.
    pub mean_cycles: Option<f64>,
    pub population_stdev_cycles: Option<f64>,
}

/// Repeats each of the algorithm's three operations for `seconds` of wall time, and at least once.
pub fn speed(name: &str, seconds: f64, clocks: Clocks) -> Result<Speed> {
    load()?;
    let algorithm = algorithms::available(name)?;
    let duration = Duration::try_from_secs_f64(seconds)
        .map_err(|_| Error::Invalid("the time must be zero or more seconds"))?;
    let repeat = Repeat { duration, clocks };
    let key_type = algorithm.key_type();
    let (keygen, key) = measure(
        "keygen",
        repeat,
        || Generator::new(key_type, None),
        Generator::generate,
    )?;
    let [first, second] = match algorithm.kind {
        Kind::Signature => time_signature(algorithm, &key, repeat)?,
        Kind::Kex if algorithm.post_quantum => time_kem(&key, repeat)?,
        Kind::Kex => time_diffie_hellman(algorithm, &key, repeat)?,
    };
    Ok(Speed {
        operations: vec![keygen, first, second],
        library: algorithm.library.clone(),
    })
}

fn time_kem(key: &Key, repeat: Repeat) -> Result<[Timing; 2]> {
    let (encaps, sent) = measure(
        "encaps",
        repeat,
        || Encapsulator::new(key),
        Encapsulator::encapsulate,
    )?;
    let (decaps, secret) = measure(
        "decaps",
        repeat,
        || Decapsulator::new(key),
        |decapsulator| decapsulator.decapsulate(&sent.ciphertext),
    )?;
    agreed(secret == sent.secret, [encaps, decaps])
}

/// Diffie-Hellman as a KEM: the answering side makes a key and derives, and the first derives.
fn time_diffie_hellman(algorithm: &Algorithm, key: &Key, repeat: Repeat) -> Result<[Timing; 2]> {
    let key_type = algorithm.key_type();
    let (encaps, (share, sent)) = measure(
        "encaps",
        repeat,
        || Generator::new(key_type, None),
        |generator| {
            let ephemeral = generator.generate()?;
            Ok((ephemeral.share()?, ephemeral.derive(key)?))
        },
    )?;
    let (decaps, secret) = measure(
        "decaps",
        repeat,
        || Ok(()),
        |()| key.derive(&Key::from_share(key_type, &share, None)?),
    )?;
    agreed(secret == sent, [encaps, decaps])
}

fn time_signature(algorithm: &Algorithm, key: &Key, repeat: Repeat) -> Result<[Timing; 2]> {
    let (key, digest) = (key.pkey(), algorithm.digest());
    // Dilithium signs deterministically, with a number of tries that depends on the message. One
    // message would time a single draw from that distribution.
    let prepare = || {
        let mut message = [0; MESSAGE_BYTES];
        openssl::rand::rand_bytes(&mut message)?;
        Ok((Signing::new(key, digest)?, message))
    };
    let (sign, (message, signature)) = measure("sign", repeat, prepare, |(signing, message)| {
        Ok((*message, signing.sign(message)?))
    })?;
    let (verify, accepted) = measure(
        "verify",
        repeat,
        || Verifying::new(key, digest),
        |verifying| Ok(verifying.accepts(&message, &signature)),
    )?;
    agreed(accepted, [sign, verify])
}

/// An operation that gives the wrong result has no speed worth reporting.
fn agreed(right: bool, timings: [Timing; 2]) -> Result<[Timing; 2]> {
    right.then_some(timings).ok_or(Error::Invalid(
        "the timed operations disagree with each other",
    ))
}

/// Times `operate` but not `prepare`, and also returns the last result.
fn measure<Context, Output>(
    operation: &'static str,
    repeat: Repeat,
    mut prepare: impl FnMut() -> Result<Context>,
    mut operate: impl FnMut(&mut Context) -> Result<Output>,
) -> Result<(Timing, Output)> {
    let [mut times_us, mut cpu_us, mut cycles]: [Moments; 3] = Default::default();
    let began = Instant::now();
    loop {
        let mut context = prepare()?;
        let start_cpu = (repeat.clocks == Clocks::WallAndCpu).then(thread_cpu_time);
        let (start, start_cycles) = (Instant::now(), cycle_count());
        let output = operate(&mut context)?;
        let (end_cycles, end) = (cycle_count(), Instant::now());
        if let Some(start) = start_cpu {
            cpu_us.add((thread_cpu_time() - start).as_secs_f64() * 1e6);
        }
        times_us.add((end - start).as_secs_f64() * 1e6);
        if let Some((start, end)) = start_cycles.zip(end_cycles) {
            cycles.add(end.wrapping_sub(start) as f64);
        }
        if end - began >= repeat.duration {
            let timing = Timing {
                operation,
                iterations: times_us.count,
                mean_us: times_us.mean,
                population_stdev_us: times_us.population_stdev(),
                mean_cpu_us: start_cpu.map(|_| cpu_us.mean),
                population_stdev_cpu_us: start_cpu.map(|_| cpu_us.population_stdev()),
                mean_cycles: (cycles.count > 0).then_some(cycles.mean),
                population_stdev_cycles: (cycles.count > 0).then(|| cycles.population_stdev()),
            };
            return Ok((timing, output));
        }
    }
}

pub fn thread_cpu_time() -> Duration {
    // SAFETY: zero is a valid `timespec`, and the call only writes to it.
    let (status, time) = unsafe {
        let mut time: libc::timespec = mem::zeroed();
        let status = libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        (status, time)
    };
    assert_eq!(status, 0, "Linux has a CPU clock for every thread");
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn cycle_count() -> Option<u64> {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction.
    return Some(unsafe { std::arch::x86_64::_rdtsc() });
    #[cfg(not(target_arch = "x86_64"))]
    None
}

/// A running mean and variance, by Welford's method.
#[derive(Default)]
struct Moments {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squared_deviations += deviation * (value - self.mean);
    }

    fn population_stdev(&self) -> f64 {
        (self.squared_deviations / self.count as f64).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_counts_on_the_wall_clock_and_not_as_cpu_time() {
        let wait = |_: &mut ()| {
            std::thread::sleep(Duration::from_millis(50));
            Ok(())
        };
        let timed = |clocks| {
            let duration = Duration::ZERO;
            measure("wait", Repeat { duration, clocks }, || Ok(()), wait)
                .unwrap()
                .0
        };
        let timing = timed(Clocks::WallAndCpu);
        assert!(timing.mean_us >= 50_000.0, "{timing:?}");
        assert!(
            timing.mean_cpu_us.unwrap() < timing.mean_us - 25_000.0,
            "{timing:?}"
        );
        assert_eq!(timed(Clocks::Wall).mean_cpu_us, None);
    }

    #[test]
    fn the_deviation_is_the_populations_and_not_a_samples() {
        let mut moments = Moments::default();
        for value in [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0] {
            moments.add(value);
        }
        assert!((moments.mean - 5.0).abs() < 1e-12);
        assert!((moments.population_stdev() - 2.0).abs() < 1e-12);
    }
}
