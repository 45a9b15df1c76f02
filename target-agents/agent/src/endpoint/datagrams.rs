//! A BIO that keeps datagrams in memory, or under TLS the pieces of a stream.
//!
//! OpenSSL's own memory BIOs refuse an MTU under 256 bytes, and fill up during a large flight.

use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_long, c_void};
use std::sync::OnceLock;
use std::{ptr, slice};

use foreign_types::ForeignTypeRef;
use openssl::error::ErrorStack;
use openssl::ssl::SslRef;
use openssl_sys::{self as sys, BIO, BIO_METHOD};

use super::ffi::BIO_CTRL_DGRAM_GET_MTU_OVERHEAD;
use crate::dtls_version::Protocol;
use crate::meter::uncounted;

/// IPv6 and UDP. OpenSSL uses this only to work out the least MTU.
const HEADER_BYTES: c_long = 48;

/// These stand for a socket's buffers, so they don't count as the endpoint's heap.
#[derive(Default)]
pub struct Queues {
    protocol: Protocol,
    inbound: Vec<u8>,
    inbound_taken: usize,
    pub outbound: Vec<Vec<u8>>,
}

impl Queues {
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            ..Self::default()
        }
    }

    pub fn deliver(&mut self, datagram: Vec<u8>) {
        self.inbound = datagram;
        self.inbound_taken = 0;
    }

    /// The datagram, or as many of its records as fit in `room`.
    ///
    /// OpenSSL reads into a buffer for one full record, and would lose the rest of a larger
    /// datagram. Records stand alone, so it reads them just the same in several parts.
    fn take(&mut self, room: usize) -> &[u8] {
        let rest = &self.inbound[self.inbound_taken..];
        if self.protocol == Protocol::Tls {
            self.inbound_taken += rest.len().min(room);
            return &rest[..rest.len().min(room)];
        }
        let mut length = 0;
        while let Some(record) = record_bytes(&rest[length..]) {
            if length + record > room.min(rest.len()) {
                break;
            }
            length += record;
        }
        if rest.len() <= room || length == 0 {
            self.inbound_taken = self.inbound.len();
            return &rest[..rest.len().min(room)];
        }
        self.inbound_taken += length;
        &rest[..length]
    }
}

/// The size of the record that `bytes` starts with, if its header gives one (RFC 9147, 4).
fn record_bytes(bytes: &[u8]) -> Option<usize> {
    let header = match *bytes.first()? {
        // The unified header with a length and no connection ID: an 8 or 16-bit sequence number.
        first if first & 0b1111_1100 == 0b0010_0100 => 4,
        first if first & 0b1111_1100 == 0b0010_1100 => 5,
        first if first < 0b0010_0000 => 13,
        _ => return None,
    };
    let length = bytes.get(header - 2..header)?;
    Some(header + usize::from(u16::from_be_bytes([length[0], length[1]])))
}

/// Makes `ssl` read from and write to `queues`.
///
/// # Safety
/// `queues` must outlive `ssl` at the same address, and not be borrowed during a call into `ssl`.
pub unsafe fn attach(ssl: &mut SslRef, queues: &RefCell<Queues>) -> Result<(), ErrorStack> {
    // SAFETY: the method is never freed, and `ssl` takes over the one reference to the BIO.
    unsafe {
        let bio = sys::BIO_new(method());
        if bio.is_null() {
            return Err(ErrorStack::get());
        }
        sys::BIO_set_data(bio, ptr::from_ref(queues).cast_mut().cast());
        sys::BIO_set_init(bio, 1);
        sys::SSL_set_bio(ssl.as_ptr(), bio, bio);
    }
    Ok(())
}

fn method() -> *mut BIO_METHOD {
    struct Method(*mut BIO_METHOD);
    // SAFETY: OpenSSL only reads a method once it is made.
    unsafe impl Sync for Method {}
    // SAFETY: as above.
    unsafe impl Send for Method {}
    static METHOD: OnceLock<Method> = OnceLock::new();

    // SAFETY: the name is static, and the callbacks have the types that OpenSSL calls them with.
    let make = || unsafe {
        let method = sys::BIO_meth_new(sys::BIO_TYPE_NONE, c"datagrams in memory".as_ptr());
        assert!(!method.is_null(), "out of memory");
        sys::BIO_meth_set_read__fixed_rust(method, Some(read));
        sys::BIO_meth_set_write__fixed_rust(method, Some(write));
        sys::BIO_meth_set_ctrl__fixed_rust(method, Some(control));
        Method(method)
    };
    METHOD.get_or_init(make).0
}

/// # Safety
/// `bio` was made by `attach`.
unsafe fn queues<'a>(bio: *mut BIO) -> &'a RefCell<Queues> {
    // SAFETY: `attach` stored this pointer, and its caller keeps the queues alive.
    unsafe { &*sys::BIO_get_data(bio).cast() }
}

unsafe extern "C" fn read(bio: *mut BIO, buffer: *mut c_char, room: c_int) -> c_int {
    // SAFETY: OpenSSL passes this method's BIO and `room` writable bytes; `take` keeps to `room`.
    unsafe {
        sys::BIO_clear_retry_flags(bio);
        let mut queues = queues(bio).borrow_mut();
        let bytes = queues.take(room.max(0) as usize);
        if bytes.is_empty() {
            sys::BIO_set_retry_read(bio);
            return -1;
        }
        ptr::copy_nonoverlapping(bytes.as_ptr(), buffer.cast(), bytes.len());
        bytes.len() as c_int
    }
}

unsafe extern "C" fn write(bio: *mut BIO, bytes: *const c_char, length: c_int) -> c_int {
    if length > 0 {
        // SAFETY: OpenSSL passes this method's BIO and `length` readable bytes.
        let (queues, datagram) = unsafe {
            (
                queues(bio),
                slice::from_raw_parts(bytes.cast(), length as usize),
            )
        };
        uncounted(|| queues.borrow_mut().outbound.push(datagram.to_vec()));
    }
    length
}

extern "C" fn control(_: *mut BIO, command: c_int, _: c_long, _: *mut c_void) -> c_long {
    match command {
        sys::BIO_CTRL_FLUSH => 1,
        BIO_CTRL_DGRAM_GET_MTU_OVERHEAD => HEADER_BYTES,
        _ => 0,
    }
}
