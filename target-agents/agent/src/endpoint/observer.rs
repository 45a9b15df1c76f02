//! Collects a connection's alerts and key log.

use std::ffi::c_int;
use std::mem;
use std::sync::{LazyLock, Mutex};

use foreign_types::ForeignTypeRef;
use openssl::ex_data::Index;
use openssl::ssl::{Ssl, SslRef};
use openssl_sys::SSL;
use serde::Serialize;

use super::ffi::{SSL_CB_ALERT, SSL_CB_READ, SSL_set_info_callback};
use crate::meter::uncounted;

#[derive(Serialize)]
#[serde(tag = "direction", rename_all = "lowercase")]
pub enum Alert {
    Sent { code: u8 },
    Received { code: u8 },
}

/// Alerts, and lines in the NSS key log format.
pub type Observations = (Vec<Alert>, Vec<String>);

static SLOT: LazyLock<Index<Ssl, Mutex<Observations>>> =
    LazyLock::new(|| Ssl::new_ex_index().expect("out of memory"));

pub fn attach(ssl: &mut SslRef) {
    ssl.set_ex_data(*SLOT, Mutex::default());
    // SAFETY: `ssl` is live.
    unsafe { SSL_set_info_callback(ssl.as_ptr(), on_event) };
}

/// What has been seen since the last call.
pub fn take(ssl: &SslRef) -> Observations {
    with_observations(ssl, mem::take)
}

pub fn on_key(ssl: &SslRef, line: &str) {
    with_observations(ssl, |(_, keylog)| keylog.push(line.to_owned()));
}

unsafe extern "C" fn on_event(ssl: *const SSL, event: c_int, value: c_int) {
    if event & SSL_CB_ALERT == 0 {
        return;
    }
    // The alert's level is in the byte above.
    let code = value as u8;
    let alert = match event & SSL_CB_READ {
        0 => Alert::Sent { code },
        _ => Alert::Received { code },
    };
    // SAFETY: OpenSSL passes the live connection that this callback was set on.
    let ssl = unsafe { SslRef::from_ptr(ssl.cast_mut()) };
    with_observations(ssl, |(alerts, _)| alerts.push(alert));
}

fn with_observations<T>(ssl: &SslRef, work: impl FnOnce(&mut Observations) -> T) -> T {
    let observations = ssl.ex_data(*SLOT).expect("attached when it was opened");
    uncounted(|| {
        work(
            &mut observations
                .lock()
                .expect("nothing panics while it is held"),
        )
    })
}
