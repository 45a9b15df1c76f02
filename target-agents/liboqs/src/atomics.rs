//! A routine of libatomic that OpenSSL calls on 32-bit CPUs, and that zig's run-time library lacks.

/// Where this is false, OpenSSL takes a lock in place of the atomic operation.
#[unsafe(no_mangle)]
extern "C" fn __atomic_is_lock_free(size: usize, object: *const u8) -> bool {
    let widest = if cfg!(target_has_atomic = "64") { 8 } else { 4 };
    size.is_power_of_two() && size <= widest && object.addr().is_multiple_of(size)
}
