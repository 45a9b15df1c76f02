//! Where liboqs gets its random bytes.

use std::cell::RefCell;
use std::ffi::c_int;
use std::sync::Once;
use std::{process, slice};

/// Fills a buffer with the next bytes of a fixed stream.
pub type Stream = Box<dyn FnMut(&mut [u8])>;

thread_local! {
    static FIXED: RefCell<Option<Stream>> = const { RefCell::new(None) };
}

unsafe extern "C" {
    fn OQS_randombytes_custom_algorithm(source: unsafe extern "C" fn(*mut u8, usize));
}

/// Makes liboqs draw from OpenSSL's `RAND_bytes`, so that seeding OpenSSL seeds both.
pub fn use_openssl() {
    static ONCE: Once = Once::new();
    // SAFETY: `draw` has the signature that liboqs expects, and the hook is written only once.
    ONCE.call_once(|| unsafe { OQS_randombytes_custom_algorithm(draw) });
}

/// Runs `work` while liboqs, on this thread alone, draws from `stream`. For known-answer tests.
pub fn with_stream<T>(stream: Stream, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Stream>);
    impl Drop for Restore {
        fn drop(&mut self) {
            FIXED.set(self.0.take());
        }
    }
    use_openssl();
    let _restore = Restore(FIXED.replace(Some(stream)));
    work()
}

/// # Safety
/// `start` must point to `length` writable bytes.
unsafe extern "C" fn draw(start: *mut u8, length: usize) {
    if length == 0 {
        return;
    }
    // SAFETY: the caller's promise. The bytes are initialised before a slice refers to them.
    let buffer = unsafe {
        start.write_bytes(0, length);
        slice::from_raw_parts_mut(start, length)
    };
    FIXED.with_borrow_mut(|fixed| match fixed {
        Some(stream) => stream(buffer),
        None => draw_from_openssl(buffer),
    });
}

fn draw_from_openssl(buffer: &mut [u8]) {
    for chunk in buffer.chunks_mut(c_int::MAX as usize) {
        // SAFETY: the chunk is writable, and its length fits an int.
        if unsafe { openssl_sys::RAND_bytes(chunk.as_mut_ptr(), chunk.len() as c_int) } != 1 {
            // liboqs can't be told of a failure, and would go on to make a predictable key.
            eprintln!("OpenSSL's random generator failed");
            process::abort();
        }
    }
}
