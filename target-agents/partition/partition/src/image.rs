//! The memory that the program itself takes.

use std::ffi::{c_int, c_void};
use std::slice;

/// Its code, constants and static variables, as they are loaded.
pub fn bytes() -> u64 {
    unsafe extern "C" fn first(
        object: *mut libc::dl_phdr_info,
        _: usize,
        sum: *mut c_void,
    ) -> c_int {
        // SAFETY: the C library passes the program's own headers first, and `sum` is the caller's.
        unsafe {
            let headers = slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            let loaded = headers.iter().filter(|each| each.p_type == libc::PT_LOAD);
            *sum.cast() = loaded.map(|each| each.p_memsz as usize).sum::<usize>();
        }
        1
    }
    let mut sum = 0_usize;
    // SAFETY: `first` writes a `usize` there, and stops the walk.
    unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut sum).cast()) };
    sum as u64
}
