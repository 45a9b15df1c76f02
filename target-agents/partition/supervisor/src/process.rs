//! A program that the supervisor starts, and never leaves behind.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, io};

use serde::Deserialize;

/// How long a program may take to start, to report or to end. An emulator on a busy PC is slow.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The faults that a test can cause.
#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
#[repr(i32)]
pub enum Signal {
    Segv = libc::SIGSEGV,
    Abrt = libc::SIGABRT,
    Term = libc::SIGTERM,
    Kill = libc::SIGKILL,
    Stop = libc::SIGSTOP,
    #[serde(skip)]
    Cont = libc::SIGCONT,
}

pub struct Process {
    child: Child,
    pub file: PathBuf,
}

impl Process {
    /// Starts the program that lies beside the supervisor, with `role` in place of that word in its
    /// name. The launcher goes before it, and may be an emulator.
    pub fn start(
        launcher: &[String],
        role: &str,
        arguments: &[String],
        [input, output]: [Stdio; 2],
    ) -> io::Result<Self> {
        let own = env::current_exe()?;
        let name = own.file_name().unwrap_or_default().to_string_lossy();
        if !name.contains("supervisor") {
            return Err(io::Error::other("this file's name must hold `supervisor`"));
        }
        let file = own.with_file_name(name.replace("supervisor", role));
        let mut words = launcher.iter().map(PathBuf::from).chain([file.clone()]);
        let child = Command::new(words.next().unwrap_or_default())
            .args(words)
            .args(arguments)
            .stdin(input)
            .stdout(output)
            .spawn()
            .map_err(|error| io::Error::other(format!("starting {}: {error}", file.display())))?;
        Ok(Self { child, file })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> io::Result<bool> {
        Ok(self.child.try_wait()?.is_none())
    }

    pub fn signal(&mut self, signal: Signal) -> io::Result<()> {
        // SAFETY: the child has not been waited for, so the id is still its own.
        if self.is_running()? && unsafe { libc::kill(self.id().cast_signed(), signal as i32) } != 0
        {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }

    /// Waits for its end, and returns the signal that killed it, if one did.
    pub fn wait(&mut self) -> io::Result<Option<i32>> {
        Ok(self.child.wait()?.signal())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
