//! The crypto partition as the supervisor sees it: its calls, its time limit and its end.

use std::process::Stdio;
use std::time::{Duration, Instant};

use aerorig_applications::Outcome;
use aerorig_ports::notice::Notice;
use aerorig_ports::{PORT_BYTES, Port, Received};
use serde::{Deserialize, Serialize};

use crate::process::{PATIENCE, Process, Signal};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Configuration {
    suite: String,
    mode: String,
    heap_bytes: usize,
    stack_bytes: usize,
    time_limit_s: f64,
    seed: Option<String>,
}

#[derive(Serialize, Default, Clone)]
pub struct State {
    pid: u32,
    image_bytes: Option<u64>,
    libraries: Option<String>,
    /// Why it ended, once it has.
    ending: Option<String>,
    /// Bytes that were not zero before and after its wipe. Null if it did not get to report one.
    held_bytes: Option<u32>,
    left_bytes: Option<u32>,
}

pub struct Answer {
    pub reply: Vec<u8>,
    /// None if the reply is not the partition's own.
    pub cpu_ns: Option<u64>,
}

pub struct Partition {
    process: Process,
    port: Port,
    time_limit: Duration,
    state: State,
}

enum Heard {
    Ready,
    Answer(Answer),
    Ended,
    Silence,
}

impl Partition {
    /// One that can't start within its limits is returned too, with its ending.
    pub fn start(launcher: &[String], configuration: &Configuration) -> Outcome<Self> {
        let time_limit = Duration::try_from_secs_f64(configuration.time_limit_s)?;
        if time_limit > Duration::from_secs(3600) {
            return Err("the time limit is at most an hour".into());
        }
        let mut arguments = vec![
            configuration.suite.clone(),
            configuration.mode.clone(),
            configuration.heap_bytes.to_string(),
            configuration.stack_bytes.to_string(),
        ];
        arguments.extend(configuration.seed.clone());
        let (port, far) = Port::pair()?;
        let process = Process::start(launcher, "partition", &arguments, [far, Stdio::null()])?;
        let state = State {
            pid: process.id(),
            ..State::default()
        };
        let mut partition = Self {
            process,
            port,
            time_limit,
            state,
        };
        match partition.hear(PATIENCE)? {
            Heard::Ready => Ok(partition),
            Heard::Ended if partition.state.left_bytes.is_some() => Ok(partition),
            _ => Err("the partition did not start".into()),
        }
    }

    /// Returns `None` if the partition has ended, or does so during the call.
    pub fn call(&mut self, caller: u8, request: &[u8]) -> Outcome<Option<Answer>> {
        if self.state()?.ending.is_some() {
            return Ok(None);
        }
        // If it has just ended, that is heard next.
        let _ = self.port.send(&[caller], request);
        match self.hear(self.time_limit)? {
            Heard::Answer(answer) => Ok(Some(answer)),
            Heard::Ended => Ok(None),
            Heard::Ready | Heard::Silence => {
                self.signal(Signal::Term)?;
                self.state.ending = Some("out of time".into());
                Ok(None)
            }
        }
    }

    /// Unless the signal only stops it, this waits for its end.
    pub fn signal(&mut self, signal: Signal) -> Outcome<()> {
        self.process.signal(signal)?;
        match signal {
            Signal::Stop => Ok(()),
            _ => self.await_end(),
        }
    }

    /// Ends it in the ordinary way.
    pub fn close(&mut self) -> Outcome<State> {
        // This fails only if it has already gone.
        let _ = self.port.finish();
        self.await_end()?;
        Ok(self.state.clone())
    }

    pub fn state(&mut self) -> Outcome<&State> {
        if !self.process.is_running()? {
            self.await_end()?;
        }
        Ok(&self.state)
    }

    fn await_end(&mut self) -> Outcome<()> {
        self.process.signal(Signal::Cont)?;
        while self.state.ending.is_none() {
            if let Heard::Silence = self.hear(PATIENCE)? {
                self.process.signal(Signal::Kill)?;
            }
        }
        Ok(())
    }

    fn hear(&mut self, patience: Duration) -> Outcome<Heard> {
        if Port::first_ready(&[&self.port], Instant::now() + patience)?.is_none() {
            return Ok(Heard::Silence);
        }
        let mut buffer = vec![0; Notice::HEADER_BYTES + PORT_BYTES];
        let Received::Message(message) = self.port.receive(&mut buffer)? else {
            self.state.ending = Some(match self.process.wait()? {
                Some(libc::SIGKILL) => "killed".into(),
                _ => "fault".into(),
            });
            return Ok(Heard::Ended);
        };
        Ok(match Notice::parse(message)? {
            Notice::Ready {
                image_bytes,
                libraries,
            } => {
                self.state.image_bytes = Some(image_bytes);
                self.state.libraries = Some(libraries.into());
                Heard::Ready
            }
            Notice::Answer { cpu_ns, reply } => Heard::Answer(Answer {
                reply: reply.into(),
                cpu_ns: Some(cpu_ns),
            }),
            Notice::Ended { wipe, cause } => {
                self.process.wait()?;
                self.state.ending = Some(cause.into());
                self.state.held_bytes = Some(wipe.held_bytes);
                self.state.left_bytes = Some(wipe.left_bytes);
                Heard::Ended
            }
        })
    }
}

/// It gets the chance to wipe its memory, which being killed would deny it.
impl Drop for Partition {
    fn drop(&mut self) {
        let _ = self.close();
    }
}
