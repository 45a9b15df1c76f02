//! Memory of a fixed size, which lasts as long as the process.

use std::{io, ptr, slice};

/// Inaccessible, and below each region. C code doesn't probe its large frames, so this is several
/// times the largest frame of ML-DSA.
const GUARD_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Region {
    start: usize,
    len: usize,
}

impl Region {
    pub fn map(len: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new private mapping aliases nothing, and the offset lies inside it.
        unsafe {
            let whole = GUARD_BYTES + len;
            let guard = libc::mmap(ptr::null_mut(), whole, libc::PROT_NONE, flags, -1, 0);
            if guard == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let start = guard.byte_add(GUARD_BYTES);
            if libc::mprotect(start, len, libc::PROT_READ | libc::PROT_WRITE) != 0 {
                return Err(io::Error::last_os_error());
            }
            let start = start.expose_provenance();
            Ok(Self { start, len })
        }
    }

    pub fn start(self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start)
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn holds(self, address: usize) -> bool {
        (self.start..self.start + self.len).contains(&address)
    }

    pub fn guards(self, address: usize) -> bool {
        (self.start - GUARD_BYTES..self.start).contains(&address)
    }

    /// The part from `address` up, which must be inside.
    pub fn above(self, address: usize) -> Self {
        assert!(self.holds(address));
        Self {
            start: address,
            len: self.start + self.len - address,
        }
    }

    /// # Safety
    /// Nothing runs on the region or writes to it meanwhile.
    pub unsafe fn nonzero_bytes(self) -> u32 {
        // SAFETY: the region is mapped. Hiding the pointer has the memory really read.
        let bytes = unsafe { slice::from_raw_parts(std::hint::black_box(self.start()), self.len) };
        bytes.iter().map(|&byte| u32::from(byte != 0)).sum()
    }

    /// # Safety
    /// Nothing that is in the region is used again.
    pub unsafe fn wipe(self) {
        unsafe extern "C" {
            fn explicit_bzero(start: *mut u8, length: usize);
        }
        // SAFETY: the region is mapped and writable.
        unsafe { explicit_bzero(self.start(), self.len) }
    }
}
