//! A stack of an endpoint's own, which shows afterwards how deep it was used.

use std::cell::Cell;
use std::{io, ptr, slice};

use aerorig_provider::STACK_BYTES;

/// Below the stack and inaccessible, so that an overflow stops the agent. C code doesn't probe
/// its large frames, so this is as large as any frame.
const GUARD_BYTES: usize = STACK_BYTES;
/// Only the top is painted. The rest stays as the kernel's shared page of zeros, which costs no
/// memory.
const PAINTED_BYTES: usize = 512 << 10;
const PAINT: u8 = 0xA5;
const SCAN_BYTES: usize = 4096;

thread_local! {
    /// A blank stack for the next endpoint. A new one costs 2,000 page faults to paint and search.
    static SPARE: Cell<Option<Mapping>> = const { Cell::new(None) };
}

pub struct Stack(Option<Mapping>);

impl Stack {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Some(SPARE.take().map_or_else(Mapping::new, Ok)?)))
    }

    /// Runs `work` on this stack. A panic in it ends the process.
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.0.as_mut().expect("held until dropped").run(work)
    }

    pub fn peak_bytes(&self) -> usize {
        self.0.as_ref().expect("held until dropped").peak_bytes()
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if let Some(mut mapping) = self.0.take_if(|used| used.peak_bytes() <= PAINTED_BYTES) {
            mapping.paint();
            // The thread may be ending, and then needs no spare.
            let _ = SPARE.try_with(|spare| spare.set(Some(mapping)));
        }
    }
}

struct Mapping {
    /// The lowest usable address.
    base: *mut u8,
}

impl Mapping {
    fn new() -> io::Result<Self> {
        let (length, flags) = (
            GUARD_BYTES + STACK_BYTES,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK,
        );
        // SAFETY: a new private mapping aliases nothing, and every offset here lies inside it.
        unsafe {
            let start = libc::mmap(ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0);
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let mut stack = Self {
                base: start.cast::<u8>().add(GUARD_BYTES),
            };
            let access = libc::PROT_READ | libc::PROT_WRITE;
            if libc::mprotect(stack.base.cast(), STACK_BYTES, access) != 0 {
                return Err(io::Error::last_os_error());
            }
            stack.paint();
            Ok(stack)
        }
    }

    fn paint(&mut self) {
        // SAFETY: this is the top of the writable region, which is exclusively borrowed.
        unsafe {
            let painted = self.base.add(STACK_BYTES - PAINTED_BYTES);
            painted.write_bytes(PAINT, PAINTED_BYTES);
        }
    }

    fn run<T>(&mut self, work: impl FnOnce() -> T) -> T {
        // SAFETY: the region is page-aligned, guarded and exclusively borrowed. `on_stack` calls
        // `work` through an `extern "C"` function, which aborts rather than unwinds.
        unsafe { psm::on_stack(self.base, STACK_BYTES, work) }
    }

    fn peak_bytes(&self) -> usize {
        // SAFETY: the region is mapped, and nothing runs on it while `self` is borrowed.
        let memory = unsafe { slice::from_raw_parts(self.base, STACK_BYTES) };
        let (zeroed, painted) = memory.split_at(STACK_BYTES - PAINTED_BYTES);
        match depth_used(zeroed, &[0; SCAN_BYTES]) {
            0 => depth_used(painted, &[PAINT; SCAN_BYTES]),
            depth => PAINTED_BYTES + depth,
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping that `new` made, and nothing refers to it any more.
        unsafe { libc::munmap(self.base.sub(GUARD_BYTES).cast(), GUARD_BYTES + STACK_BYTES) };
    }
}

/// The distance from the top of `region` to its lowest byte that is no longer blank.
fn depth_used(region: &[u8], blank: &[u8; SCAN_BYTES]) -> usize {
    let blank_chunks = region.chunks(SCAN_BYTES).take_while(|chunk| chunk == blank);
    let rest = &region[blank_chunks.count() * SCAN_BYTES..];
    rest.len() - rest.iter().take_while(|&&byte| byte == blank[0]).count()
}
