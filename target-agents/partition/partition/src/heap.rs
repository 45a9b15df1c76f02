//! The C allocator, confined to one region. Running out of it ends the partition, so that a lack
//! of memory is never taken for a message that doesn't open.
//!
//! What the C library allocated before that, or behind the linker's back, stays with its allocator.

use std::alloc::Layout;
use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use linked_list_allocator::Heap;

use crate::ending;
use crate::region::Region;

/// What `malloc` promises. A block's layout is kept in as many bytes just below it.
const ALIGNMENT: usize = 16;

thread_local! {
    // Constant and without a destructor, so that reading it never allocates.
    static HEAP: RefCell<Option<(Region, Heap)>> = const { RefCell::new(None) };
}

/// # Safety
/// The region is used for nothing else, and the process never has a second thread.
pub unsafe fn confine_to(region: Region) {
    // SAFETY: by this function's contract. A region lasts as long as the process.
    let heap = unsafe { Heap::new(region.start(), region.len()) };
    HEAP.set(Some((region, heap)));
}

fn is_own(block: *mut c_void) -> bool {
    HEAP.with_borrow(|heap| {
        heap.as_ref()
            .is_some_and(|(region, _)| region.holds(block.addr()))
    })
}

/// Returns `None` until there is a region.
fn allocate(alignment: usize, size: usize) -> Option<*mut c_void> {
    HEAP.with_borrow_mut(|heap| {
        let (_, heap) = heap.as_mut()?;
        let offset = alignment.max(ALIGNMENT);
        let whole = size.max(1).checked_add(offset);
        let layout = whole.and_then(|whole| Layout::from_size_align(whole, offset).ok());
        let start = layout.and_then(|layout| heap.allocate_first_fit(layout).ok());
        let (Some(layout), Some(start)) = (layout, start) else {
            ending::out_of_memory()
        };
        // SAFETY: the allocation is longer than `offset`, which has room for an aligned `Layout`.
        unsafe {
            let block = start.as_ptr().add(offset);
            block.cast::<Layout>().sub(1).write(layout);
            Some(block.cast())
        }
    })
}

/// # Safety
/// `block` came from `allocate`, and is live.
unsafe fn layout_of(block: *mut c_void) -> Layout {
    // SAFETY: `allocate` put it there.
    unsafe { block.cast::<Layout>().sub(1).read() }
}

unsafe extern "C" {
    safe fn __real_malloc(size: usize) -> *mut c_void;
    safe fn __real_calloc(count: usize, size: usize) -> *mut c_void;
    safe fn __real_aligned_alloc(alignment: usize, size: usize) -> *mut c_void;
    fn __real_posix_memalign(out: *mut *mut c_void, alignment: usize, size: usize) -> c_int;
    fn __real_realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn __real_free(block: *mut c_void);
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_malloc(size: usize) -> *mut c_void {
    allocate(ALIGNMENT, size).unwrap_or_else(|| __real_malloc(size))
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_calloc(count: usize, size: usize) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    let Some(block) = allocate(ALIGNMENT, bytes) else {
        return __real_calloc(count, size);
    };
    // SAFETY: the block is that long.
    unsafe { block.write_bytes(0, bytes) };
    block
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    allocate(alignment, size).unwrap_or_else(|| __real_aligned_alloc(alignment, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_posix_memalign(
    out: *mut *mut c_void,
    alignment: usize,
    size: usize,
) -> c_int {
    // SAFETY: the caller passes a writable `out`.
    unsafe {
        let Some(block) = allocate(alignment, size) else {
            return __real_posix_memalign(out, alignment, size);
        };
        out.write(block);
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_realloc(block: *mut c_void, size: usize) -> *mut c_void {
    if block.is_null() {
        return __wrap_malloc(size);
    }
    // SAFETY: the caller passes a live block. No more is copied than both blocks hold.
    unsafe {
        if !is_own(block) {
            return __real_realloc(block, size);
        }
        let (old, moved) = (layout_of(block), __wrap_malloc(size));
        ptr::copy_nonoverlapping(block, moved, size.min(old.size() - old.align()));
        __wrap_free(block);
        moved
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut c_void) {
    // SAFETY: the caller passes null or a live block, whose allocation starts one alignment lower.
    unsafe {
        if !is_own(block) {
            return __real_free(block);
        }
        let layout = layout_of(block);
        let start = NonNull::new_unchecked(block.cast::<u8>().sub(layout.align()));
        HEAP.with_borrow_mut(|heap| {
            heap.as_mut()
                .map(|(_, heap)| heap.deallocate(start, layout))
        });
    }
}
