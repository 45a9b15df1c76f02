//! Answers the applications' calls. All of this runs on the partition's own heap and stack.

use std::time::Duration;
use std::{io, mem};

use aerorig_hpke::{Hpke, KeyPair, Random, SeedableRng};
use aerorig_ports::notice::{MOST_APPLICATIONS, Notice};
use aerorig_ports::{PORT_BYTES, Port, Received, Reply, Request};

use crate::{Configuration, image};

struct Service {
    hpke: Hpke,
    random: Random,
    keys: [Option<KeyPair>; MOST_APPLICATIONS],
}

/// Returns when the supervisor closes the port.
pub fn serve(port: &Port, configuration: &Configuration) -> io::Result<()> {
    let mut seed = configuration.seed.unwrap_or_default();
    if configuration.seed.is_none() {
        getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
    }
    let mut service = Service {
        hpke: Hpke::new(configuration.suite, configuration.mode),
        random: Random::from_seed(seed),
        keys: Default::default(),
    };
    let tell = |notice: Notice| {
        let (header, rest) = notice.encode();
        port.send(&header, rest)
    };
    // The caller's number, its request, and a byte more by which one that is too long shows.
    let mut buffer = vec![0; 1 + PORT_BYTES + 1];
    tell(Notice::Ready {
        image_bytes: image::bytes(),
        libraries: &service.hpke.to_string(),
    })?;
    while let Received::Message(message) = port.receive(&mut buffer)? {
        let began = cpu_time();
        let reply = &service.answer(message);
        let cpu_ns = (cpu_time() - began).as_nanos() as u64;
        tell(Notice::Answer { cpu_ns, reply })?;
    }
    Ok(())
}

impl Service {
    fn answer(&mut self, message: &[u8]) -> Vec<u8> {
        self.carry_out(message)
            .unwrap_or_else(|reason| Reply::Refused(reason).encode())
    }

    fn carry_out(&mut self, message: &[u8]) -> Result<Vec<u8>, &'static str> {
        const STRANGER: &str = "there is no such application";
        let (&caller, request) = message.split_first().ok_or(STRANGER)?;
        let key = self.keys.get_mut(usize::from(caller)).ok_or(STRANGER)?;
        let request = Request::parse(request).map_err(|malformed| malformed.0)?;
        if key.is_none() && request == Request::Setup {
            let pair = self.hpke.generate(&mut self.random);
            *key = Some(pair.map_err(|_| "key generation failed")?);
        }
        let own = key.as_ref().ok_or("the caller has no key: call setup")?;
        Ok(match request {
            Request::Setup => Reply::Done(own.public()).encode(),
            Request::Seal { peer, plaintext } => {
                let sealed = self.hpke.seal(own, peer, plaintext, &mut self.random);
                Reply::Done(&sealed.map_err(|_| "the peer's key is not one of this suite")?)
                    .encode()
            }
            Request::Open { peer, sealed } => match self.hpke.open(own, peer, sealed) {
                Ok(plaintext) => Reply::Done(&plaintext).encode(),
                Err(_) => Reply::Nothing.encode(),
            },
        })
    }
}

fn cpu_time() -> Duration {
    // SAFETY: zero is a valid `timespec`, and the call only writes to it.
    let (status, time) = unsafe {
        let mut time: libc::timespec = mem::zeroed();
        let status = libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        (status, time)
    };
    assert_eq!(status, 0, "Linux has a CPU clock for every thread");
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
