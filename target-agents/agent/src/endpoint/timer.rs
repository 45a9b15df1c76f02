//! A retransmission timer for slow links. OpenSSL's own starts at 1 s and stops growing at 60 s.

use std::ffi::c_uint;
use std::sync::LazyLock;

use foreign_types::ForeignTypeRef;
use openssl::ex_data::Index;
use openssl::ssl::{Ssl, SslRef};
use openssl_sys::SSL;

use super::ffi::DTLS_set_timer_cb;
use crate::error::{Result, require};

/// OpenSSL takes a timer with 15 ms left to have expired.
const LEAST_TIMEOUT_S: f64 = 0.02;
const STOCK_CEILING_US: u32 = 60_000_000;
const GREATEST_GROWTH: u32 = 4;

static SLOT: LazyLock<Index<Ssl, FirstTimeout>> =
    LazyLock::new(|| Ssl::new_ex_index().expect("out of memory"));

#[derive(Clone, Copy)]
pub struct FirstTimeout {
    us: u32,
}

impl FirstTimeout {
    /// OpenSSL holds a timeout in 32 bits of microseconds, so a longer one becomes 4,294 s.
    pub fn from_seconds(seconds: f64) -> Result<Self> {
        require!(
            seconds >= LEAST_TIMEOUT_S,
            "timer_s must be at least {LEAST_TIMEOUT_S}"
        );
        Ok(Self {
            us: (seconds * 1e6).round() as u32,
        })
    }

    /// Sets the timers that `ssl` starts from now on.
    pub fn apply(self, ssl: &mut SslRef) {
        ssl.set_ex_data(*SLOT, self);
        // SAFETY: `ssl` is a live DTLS connection.
        unsafe { DTLS_set_timer_cb(ssl.as_ptr(), next_timeout_us) };
    }

    fn after(self, expired_us: u32) -> u32 {
        if expired_us == 0 {
            return self.us;
        }
        let ceiling_us = self
            .us
            .saturating_mul(GREATEST_GROWTH)
            .max(STOCK_CEILING_US);
        expired_us.saturating_mul(2).min(ceiling_us)
    }
}

unsafe extern "C" fn next_timeout_us(ssl: *mut SSL, expired_us: c_uint) -> c_uint {
    // SAFETY: OpenSSL passes the live connection that this callback was set on.
    let ssl = unsafe { SslRef::from_ptr(ssl) };
    let first = ssl.ex_data(*SLOT).expect("set with the callback");
    first.after(expired_us)
}
