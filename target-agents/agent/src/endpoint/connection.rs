//! Safe calls on one OpenSSL connection.

use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;
use std::time::Duration;
use std::{mem, ptr};

use foreign_types::ForeignType;
use openssl::error::ErrorStack;
use openssl::ssl::{Ssl, SslVerifyMode};
use openssl::x509::X509VerifyResult;
use openssl_sys as sys;

use super::config::{Config, Role, Saved, Shortcuts};
use super::datagrams::{self, Queues};
use super::negotiated::Negotiated;
use super::observer::{self, Observations};
use super::policy::Policy;
use super::timer::FirstTimeout;
use super::{context, ffi, shortcuts};
use crate::bytes::Bytes;
use crate::dtls_version::Protocol;
use crate::error::{Result, reasons};
use crate::meter::uncounted;
use crate::pki::Credentials;

/// Why a call made no more progress.
pub enum Stop {
    /// It needs another datagram.
    Blocked,
    /// The peer sent close_notify.
    Closed,
    Failed(String),
}

pub struct Connection {
    // Declared first so that it is dropped first: its BIO points at `queues`.
    ssl: Ssl,
    queues: Rc<RefCell<Queues>>,
    pub protocol: Protocol,
    shortcuts: Shortcuts,
}

impl Connection {
    pub fn new(config: &Config) -> Result<Self> {
        let credentials = config.key.as_ref();
        let credentials = credentials.map(|key| Credentials::from_pem(&config.chain, key));
        let credentials = credentials.transpose()?;
        let policy = Policy::new(config, credentials.as_ref())?;
        let context = context::build(config, &policy, credentials)?;

        let mut connection = Self {
            ssl: Ssl::new(&context)?,
            queues: Rc::new(RefCell::new(Queues::new(config.protocol))),
            protocol: config.protocol,
            shortcuts: uncounted(|| config.shortcuts.clone()),
        };
        let ssl = &mut connection.ssl;
        // SAFETY: the queues are on the heap, are dropped after `ssl`, and are borrowed only
        // between calls into it.
        unsafe { datagrams::attach(ssl, &connection.queues) }?;
        observer::attach(ssl);
        shortcuts::attach(ssl, config, &policy)?;
        policy.enforce(ssl);
        if let Some(mtu) = config.mtu {
            ssl.set_mtu(mtu as u32)?;
        }
        match config.role {
            Role::Client => ssl.set_connect_state(),
            Role::Server => ssl.set_accept_state(),
        }
        if let Some(timer_s) = config.timer_s {
            FirstTimeout::from_seconds(timer_s)?.apply(ssl);
        }
        Ok(connection)
    }

    pub fn set_timer(&mut self, timeout: FirstTimeout) {
        timeout.apply(&mut self.ssl);
    }

    pub fn deliver(&mut self, datagram: Option<Vec<u8>>) {
        self.queues
            .borrow_mut()
            .deliver(datagram.unwrap_or_default());
    }

    pub fn take_datagrams(&mut self) -> Vec<Bytes> {
        let outbound = mem::take(&mut self.queues.borrow_mut().outbound);
        outbound.into_iter().map(Bytes).collect()
    }

    pub fn take_observations(&mut self) -> Observations {
        observer::take(&self.ssl)
    }

    pub fn negotiated(&self) -> Option<Negotiated> {
        Negotiated::read(&self.ssl)
    }

    pub fn save(&self) -> Result<Saved> {
        shortcuts::save(&self.ssl, &self.shortcuts)
    }

    /// Succeeds once the handshake is complete.
    pub fn handshake(&mut self) -> Result<(), Stop> {
        // SAFETY: `ssl` is live.
        let status = unsafe { sys::SSL_do_handshake(self.ssl.as_ptr()) };
        self.interpret(status)?;
        match shortcuts::used_decoy(&self.ssl, &self.shortcuts) {
            true => Err(Stop::Failed("the server chose the decoy key share".into())),
            false => Ok(()),
        }
    }

    /// Reads one record of application data, and returns its length.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Stop> {
        let room = c_int::try_from(buffer.len()).unwrap_or(c_int::MAX);
        // SAFETY: `ssl` is live, and `buffer` has at least `room` bytes.
        let status = unsafe { sys::SSL_read(self.ssl.as_ptr(), buffer.as_mut_ptr().cast(), room) };
        self.interpret(status)
    }

    /// Writes one record of application data.
    pub fn write(&mut self, data: &[u8]) -> Result<(), Stop> {
        let length = c_int::try_from(data.len()).unwrap_or(c_int::MAX);
        // SAFETY: `ssl` is live, and `data` has at least `length` bytes.
        let status = unsafe { sys::SSL_write(self.ssl.as_ptr(), data.as_ptr().cast(), length) };
        self.interpret(status).map(drop)
    }

    /// Writes a KeyUpdate, unless it is blocked by an earlier message that still awaits its ACK.
    pub fn update_keys(&mut self, request_peers: bool) -> Result<(), Stop> {
        if !self.ssl.is_init_finished() {
            return Err(Stop::Blocked);
        }
        // SAFETY: `ssl` is live.
        if unsafe { ffi::SSL_key_update(self.ssl.as_ptr(), request_peers.into()) } == 0 {
            return Err(self.failure());
        }
        match self.handshake() {
            Err(Stop::Blocked) => Ok(()),
            outcome => outcome,
        }
    }

    /// Writes close_notify, and waits for no answer.
    pub fn shut_down(&mut self) {
        // SAFETY: `ssl` is live.
        unsafe { sys::SSL_shutdown(self.ssl.as_ptr()) };
    }

    /// The most application data that fits one datagram.
    pub fn data_mtu(&self) -> usize {
        match self.protocol {
            // SAFETY: `ssl` is a live DTLS connection.
            Protocol::Dtls => unsafe { ffi::DTLS_get_data_mtu(self.ssl.as_ptr()) },
            Protocol::Tls => usize::MAX,
        }
    }

    /// The time until the retransmission timer expires, if it is running.
    pub fn time_left(&self) -> Option<Duration> {
        if self.protocol == Protocol::Tls {
            return None;
        }
        // SAFETY: `ssl` is live, zero is a valid `timeval`, and this command writes one.
        let (running, left) = unsafe {
            let mut left: libc::timeval = mem::zeroed();
            let out = (&raw mut left).cast();
            let running = sys::SSL_ctrl(self.ssl.as_ptr(), ffi::DTLS_CTRL_GET_TIMEOUT, 0, out);
            (running == 1, left)
        };
        running.then(|| Duration::new(left.tv_sec as u64, left.tv_usec as u32 * 1000))
    }

    /// Resends the last flight, or fails if that has been done too often.
    pub fn handle_timeout(&mut self) -> Result<(), Stop> {
        let command = ffi::DTLS_CTRL_HANDLE_TIMEOUT;
        // SAFETY: `ssl` is live, and this command takes no argument.
        match unsafe { sys::SSL_ctrl(self.ssl.as_ptr(), command, 0, ptr::null_mut()) } {
            0.. => Ok(()),
            _ => Err(self.failure()),
        }
    }

    fn interpret(&self, status: c_int) -> Result<usize, Stop> {
        // SAFETY: `ssl` is live, and `status` is what its last call returned.
        match unsafe { sys::SSL_get_error(self.ssl.as_ptr(), status) } {
            sys::SSL_ERROR_NONE => Ok(status as usize),
            sys::SSL_ERROR_WANT_READ => Err(Stop::Blocked),
            sys::SSL_ERROR_ZERO_RETURN => Err(Stop::Closed),
            _ => Err(self.failure()),
        }
    }

    fn failure(&self) -> Stop {
        let stack = ErrorStack::get();
        let verification = self.ssl.verify_result();
        let verifying = self.ssl.verify_mode().contains(SslVerifyMode::PEER);
        Stop::Failed(if verifying && verification != X509VerifyResult::OK {
            let reason =
                shortcuts::explain_mismatch(verification).unwrap_or(verification.error_string());
            format!("certificate verify failed: {reason}")
        } else {
            reasons(&stack)
        })
    }
}
