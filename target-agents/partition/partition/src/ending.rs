//! Every way out of the partition but SIGKILL leads here, where its heap and stack are wiped.
//!
//! Keys, their copies and the random generator's state are nowhere else, apart from registers.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, mem, process, ptr};

use aerorig_ports::Port;
use aerorig_ports::notice::{Notice, Wipe};

use crate::region::Region;

pub const CLOSED: &str = "closed";
pub const FAULT: &str = "fault";
const STOPPED: &str = "stopped";
const OUT_OF_MEMORY: &str = "out of memory";
const OUT_OF_STACK: &str = "out of stack";

const FAULTS: [c_int; 7] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGABRT,
    libc::SIGTRAP,
    libc::SIGSYS,
];
const STOPS: [c_int; 9] = [
    libc::SIGTERM,
    libc::SIGINT,
    libc::SIGHUP,
    libc::SIGQUIT,
    libc::SIGALRM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGXCPU,
    libc::SIGXFSZ,
];
const HANDLER_STACK_BYTES: usize = 64 << 10;

struct Estate {
    port: Port,
    heap: Region,
    stack: Region,
    handler_stack: Region,
}

static ESTATE: OnceLock<Estate> = OnceLock::new();
static HEAP_RAN_OUT: AtomicBool = AtomicBool::new(false);

/// Call it once, before there is any secret. It gives the port back.
pub fn prepare(port: Port, heap: Region, stack: Region) -> io::Result<&'static Port> {
    let handler_stack = Region::map(HANDLER_STACK_BYTES)?;
    let estate = ESTATE.get_or_init(|| Estate {
        port,
        heap,
        stack,
        handler_stack,
    });
    let check = |status| match status {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    };
    extern "C" fn abort() {
        process::abort()
    }
    // SAFETY: zeros are valid for these structures, and the handler and its stack last for ever.
    unsafe {
        // No core file, and no reading of this memory by the user's other processes.
        check(libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong))?;
        check(libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed()))?;
        let mut alternate: libc::stack_t = mem::zeroed();
        (alternate.ss_sp, alternate.ss_size) = (handler_stack.start().cast(), handler_stack.len());
        check(libc::sigaltstack(&alternate, ptr::null_mut()))?;
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigfillset(&mut action.sa_mask);
        for signal in FAULTS.into_iter().chain(STOPS) {
            check(libc::sigaction(signal, &action, ptr::null_mut()))?;
        }
        // liboqs calls `exit` on some failures.
        check(libc::atexit(abort))?;
    }
    Ok(&estate.port)
}

/// It leaves by way of a signal, whose handler doesn't run on the stack that is to be wiped.
pub fn out_of_memory() -> ! {
    HEAP_RAN_OUT.store(true, Ordering::Relaxed);
    process::abort()
}

/// Wipes, tells the supervisor, and exits. It must not be called on the partition's own stack.
pub fn end(cause: &str) -> ! {
    // SAFETY: the code that used the regions never runs again, and this runs on neither.
    unsafe {
        if let Some(estate) = ESTATE.get() {
            let count = || estate.heap.nonzero_bytes() + estate.stack.nonzero_bytes();
            let held_bytes = count();
            estate.heap.wipe();
            estate.stack.wipe();
            let wipe = Wipe {
                held_bytes,
                left_bytes: count(),
            };
            let (header, rest) = Notice::Ended { wipe, cause }.encode();
            // The supervisor may be gone, and then nobody is left to tell.
            let _ = estate.port.send(&header, rest);
        }
        libc::_exit((cause != CLOSED).into())
    }
}

extern "C" fn on_signal(signal: c_int, details: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(estate) = ESTATE.get() else {
        end(FAULT)
    };
    // SAFETY: the kernel passes the details, which for SIGSEGV hold an address.
    let overflowed = || estate.stack.guards(unsafe { (*details).si_addr() }.addr());
    let cause = match signal {
        _ if HEAP_RAN_OUT.load(Ordering::Relaxed) => OUT_OF_MEMORY,
        libc::SIGSEGV if overflowed() => OUT_OF_STACK,
        _ if FAULTS.contains(&signal) => FAULT,
        _ => STOPPED,
    };
    // SAFETY: the kernel saved the registers there, above this handler, which never returns.
    unsafe { estate.handler_stack.above(context.addr()).wipe() };
    end(cause)
}
