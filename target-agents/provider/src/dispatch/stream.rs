//! `OSSL_CORE_BIO`: the stream that an encoder writes and a decoder reads.

use std::ffi::{c_int, c_void};
use std::io::{self, Read, Write};
use std::mem::transmute;
use std::sync::OnceLock;

use super::abi::Dispatch;

const BIO_READ_EX: c_int = 42;
const BIO_WRITE_EX: c_int = 43;

/// `BIO_read_ex` or `BIO_write_ex`, which differ only in constness.
type Transfer = unsafe extern "C" fn(*mut c_void, *mut u8, usize, *mut usize) -> c_int;

static READ: OnceLock<Transfer> = OnceLock::new();
static WRITE: OnceLock<Transfer> = OnceLock::new();

/// Keeps the core's functions for streams.
///
/// # Safety
/// `core` must be the terminated table that OpenSSL gives a provider as it starts.
pub unsafe fn connect(core: *const Dispatch) {
    // SAFETY: no entry is read past the terminator.
    let entries = (0..).map(|index| unsafe { &*core.add(index) });
    for entry in entries.take_while(|entry| entry.id != 0) {
        let slot = match entry.id {
            BIO_READ_EX => &READ,
            BIO_WRITE_EX => &WRITE,
            _ => continue,
        };
        // SAFETY: `core_dispatch.h` gives both numbers this signature.
        slot.get_or_init(|| unsafe { transmute::<*const c_void, Transfer>(entry.function) });
    }
}

/// Only OpenSSL makes one, as the argument of an entry point, and it is live for that call.
#[repr(transparent)]
pub struct Stream(*mut c_void);

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = READ.get().ok_or(io::ErrorKind::Unsupported)?;
        let mut count = 0;
        // SAFETY: the stream is live, and the buffer's length is passed.
        let status = unsafe { read(self.0, buffer.as_mut_ptr(), buffer.len(), &mut count) };
        Ok(if status > 0 { count } else { 0 })
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = WRITE.get().ok_or(io::ErrorKind::Unsupported)?;
        let mut count = 0;
        // SAFETY: the stream is live, the length is passed, and this function only reads the bytes.
        let status = unsafe { write(self.0, bytes.as_ptr().cast_mut(), bytes.len(), &mut count) };
        Ok(if status > 0 { count } else { 0 })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
