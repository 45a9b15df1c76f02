//! Counts the heap that a piece of work holds.
//!
//! The linker sends every call of the C allocator here: OpenSSL's, liboqs's and Rust's.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    held_bytes: isize,
    peak_bytes: isize,
    /// The most that `ALL_HELD_BYTES` was while this tally counted.
    peak_of_all_bytes: isize,
}

/// What the allocator keeps beside each block, as Valgrind's massif assumes.
const HEADER_BYTES: isize = 8;

thread_local! {
    // Constant and without a destructor, so that reading it never allocates.
    static ACTIVE: Cell<Option<Tally>> = const { Cell::new(None) };
    // Every block, on a tally or not, with its header. The agent does all its work on one thread.
    static ALL_HELD_BYTES: Cell<isize> = const { Cell::new(0) };
    static IN_ALLOCATOR: Cell<bool> = const { Cell::new(false) };
}

impl Tally {
    /// Runs `work`, adding what it allocates and taking off what it frees.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = ACTIVE.replace(Some(*self));
        let result = work();
        *self = ACTIVE.replace(outer).unwrap_or(*self);
        result
    }

    pub fn restart_peak(&mut self) {
        self.peak_bytes = self.held_bytes.max(0);
    }

    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes.unsigned_abs()
    }

    pub fn peak_of_all_bytes(&self) -> usize {
        self.peak_of_all_bytes.unsigned_abs()
    }
}

/// Runs `work` off the tally. It must free only what was allocated off the tally too.
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let tally = ACTIVE.take();
    let result = work();
    ACTIVE.set(tally);
    result
}

/// musl's other functions call its `malloc` and `free`. The linker sends those calls here too, and
/// they must not count a second time.
fn in_allocator<T>(call: impl FnOnce() -> T) -> T {
    let outer = IN_ALLOCATOR.replace(true);
    let result = call();
    IN_ALLOCATOR.set(outer);
    result
}

/// Adds a block to the thread's total and the active tally, or takes it off if `sign` is -1.
///
/// # Safety
/// `block` is null or a live block of the C allocator.
unsafe fn note(block: *mut c_void, sign: isize) -> *mut c_void {
    if block.is_null() || IN_ALLOCATOR.get() {
        return block;
    }
    // SAFETY: by this function's contract.
    let bytes = unsafe { libc::malloc_usable_size(block) }.cast_signed();
    let all_bytes = ALL_HELD_BYTES.get() + sign * (bytes + HEADER_BYTES);
    ALL_HELD_BYTES.set(all_bytes);
    if let Some(mut tally) = ACTIVE.get() {
        tally.held_bytes += sign * bytes;
        tally.peak_bytes = tally.peak_bytes.max(tally.held_bytes);
        tally.peak_of_all_bytes = tally.peak_of_all_bytes.max(all_bytes);
        ACTIVE.set(Some(tally));
    }
    block
}

unsafe extern "C" {
    fn __real_malloc(size: usize) -> *mut c_void;
    fn __real_calloc(count: usize, size: usize) -> *mut c_void;
    fn __real_realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn __real_aligned_alloc(alignment: usize, size: usize) -> *mut c_void;
    fn __real_posix_memalign(out: *mut *mut c_void, alignment: usize, size: usize) -> c_int;
    fn __real_free(block: *mut c_void);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_malloc(size: usize) -> *mut c_void {
    // SAFETY: the allocator returns null or a live block.
    unsafe { note(__real_malloc(size), 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: the allocator returns null or a live block.
    unsafe { note(in_allocator(|| __real_calloc(count, size)), 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    // SAFETY: the allocator returns null or a live block.
    unsafe { note(in_allocator(|| __real_aligned_alloc(alignment, size)), 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_posix_memalign(
    out: *mut *mut c_void,
    alignment: usize,
    size: usize,
) -> c_int {
    // SAFETY: the caller passes a writable `out`, which holds a live block after success.
    unsafe {
        let status = in_allocator(|| __real_posix_memalign(out, alignment, size));
        if status == 0 {
            note(*out, 1);
        }
        status
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the caller passes null or a live block, which stays live if it can't be resized.
    unsafe {
        note(block, -1);
        let resized = in_allocator(|| __real_realloc(block, size));
        let failed = resized.is_null() && size > 0;
        note(if failed { block } else { resized }, 1);
        resized
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut c_void) {
    // SAFETY: the caller passes null or a live block.
    unsafe { __real_free(note(block, -1)) }
}
