//! What ARINC 653 calls a module: the applications, and the one partition that serves them.

use aerorig_applications::Outcome;
use aerorig_ports::notice::MOST_APPLICATIONS;
use aerorig_ports::{PORT_BYTES, Reply};
use serde_json::{Value, json};

use crate::application::{Application, Role};
use crate::partition::{Answer, Configuration, Partition, State};
use crate::process::Signal;

const NO_APPLICATION: &str = "there is no such application";
const NO_PARTITION: &str = "no partition has been loaded";

#[derive(Default)]
pub struct Module {
    launcher: Vec<String>,
    applications: Vec<Application>,
    partition: Option<Partition>,
}

impl Module {
    /// Ends all that runs, and starts these applications.
    pub fn boot(&mut self, launcher: Vec<String>, roles: &[Role]) -> Outcome<()> {
        if roles.len() > MOST_APPLICATIONS {
            return Err(format!("a module has at most {MOST_APPLICATIONS} applications").into());
        }
        *self = Self::default();
        let start = |&role| Application::start(&launcher, role);
        self.applications = roles.iter().map(start).collect::<Outcome<_>>()?;
        self.launcher = launcher;
        Ok(())
    }

    /// Puts a new partition in the place of any other. The applications run on.
    pub fn load(&mut self, configuration: &Configuration) -> Outcome<&State> {
        self.partition = None;
        let partition = Partition::start(&self.launcher, configuration)?;
        self.partition.insert(partition).state()
    }

    pub fn unload(&mut self) -> Outcome<State> {
        self.partition.as_mut().ok_or(NO_PARTITION)?.close()
    }

    pub fn status(&mut self) -> Outcome<Value> {
        let applications = self.applications.iter_mut().map(Application::status);
        Ok(json!({
            "applications": applications.collect::<Outcome<Vec<_>>>()?,
            "partition": self.partition.as_mut().map(Partition::state).transpose()?,
        }))
    }

    /// Returns the application's report, and the partition's CPU time for each call that it answered.
    pub fn order(&mut self, number: u8, order: &Value) -> Outcome<Value> {
        let application = self.applications.get(usize::from(number));
        let mut cpu_ns = Vec::new();
        let report = application.ok_or(NO_APPLICATION)?.obey(order, |request| {
            let answer = forward(&mut self.partition, number, request)?;
            cpu_ns.extend(answer.cpu_ns);
            Ok(answer.reply)
        })?;
        Ok(json!({"report": report, "cpu_ns": cpu_ns}))
    }

    /// Puts any bytes on an application's port, as if it had sent them.
    pub fn call(&mut self, number: u8, request: &[u8]) -> Outcome<Answer> {
        forward(&mut self.partition, number, request)
    }

    /// Signals an application, or else the partition.
    pub fn signal(&mut self, application: Option<u8>, signal: Signal) -> Outcome<()> {
        let Some(number) = application else {
            return self.partition.as_mut().ok_or(NO_PARTITION)?.signal(signal);
        };
        if signal != Signal::Kill {
            return Err("an application can only be killed".into());
        }
        let application = self.applications.get_mut(usize::from(number));
        let process = &mut application.ok_or(NO_APPLICATION)?.process;
        process.signal(signal)?;
        process.wait()?;
        Ok(())
    }
}

/// A request that is too long is cut to one byte over the limit, for the partition to refuse.
fn forward(partition: &mut Option<Partition>, caller: u8, request: &[u8]) -> Outcome<Answer> {
    let request = request.get(..=PORT_BYTES).unwrap_or(request);
    let answer = match partition {
        Some(partition) => partition.call(caller, request)?,
        None => None,
    };
    Ok(answer.unwrap_or_else(|| Answer {
        reply: Reply::Unavailable.encode(),
        cpu_ns: None,
    }))
}
