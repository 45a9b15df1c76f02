//! What an endpoint's calls into OpenSSL cost: CPU time, heap and stack.

mod heap;
mod stack;

use std::mem;
use std::time::Duration;

use aerorig_provider::thread_cpu_time;
use serde::Serialize;

pub use self::heap::uncounted;

use crate::error::{Error, Result};

#[derive(Serialize)]
pub struct Costs {
    /// Since the last reading.
    cpu_ns: u64,
    peak_heap_bytes: Option<usize>,
    peak_stack_bytes: Option<usize>,
    /// The whole agent's heap, at its highest during this endpoint's set-up and work.
    peak_program_heap_bytes: Option<usize>,
}

pub struct Meter {
    cpu: Duration,
    memory: Option<(heap::Tally, stack::Stack)>,
}

impl Meter {
    pub fn new(measure_memory: bool) -> Result<Self> {
        let stack = measure_memory.then(stack::Stack::new).transpose();
        let stack = stack.map_err(|error| Error::Internal(format!("mapping a stack: {error}")))?;
        Ok(Self {
            cpu: Duration::ZERO,
            memory: stack.map(|stack| (heap::Tally::default(), stack)),
        })
    }

    /// Runs `work` and charges it to this meter.
    pub fn charge<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let timed = || {
            let start = thread_cpu_time();
            let result = work();
            self.cpu += thread_cpu_time() - start;
            result
        };
        match &mut self.memory {
            Some((tally, stack)) => stack.run(|| tally.count(timed)),
            None => timed(),
        }
    }

    /// Runs `work` and charges only the heap that it leaves allocated.
    pub fn charge_set_up<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let Some((tally, _)) = &mut self.memory else {
            return work();
        };
        let result = tally.count(work);
        tally.restart_peak();
        result
    }

    /// Searching the stack leaves the CPU's caches cold, which slows the work that follows. So
    /// the stack's peak is left out while `mid_handshake`.
    pub fn read(&mut self, mid_handshake: bool) -> Costs {
        let heap = self.memory.as_ref().map(|(tally, _)| tally);
        Costs {
            cpu_ns: mem::take(&mut self.cpu).as_nanos() as u64,
            peak_heap_bytes: heap.map(heap::Tally::peak_bytes),
            peak_stack_bytes: self
                .memory
                .as_ref()
                .filter(|_| !mid_handshake)
                .map(|(_, stack)| stack.peak_bytes()),
            peak_program_heap_bytes: heap.map(heap::Tally::peak_of_all_bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn peaks(work: impl FnOnce()) -> (usize, usize) {
        let mut meter = Meter::new(true).unwrap();
        meter.charge(work);
        let costs = meter.read(false);
        (
            costs.peak_heap_bytes.unwrap(),
            costs.peak_stack_bytes.unwrap(),
        )
    }

    #[inline(never)]
    fn use_stack<const BYTES: usize>() {
        black_box(&mut [0_u8; BYTES]);
    }

    #[test]
    fn heap_peak_is_the_most_held_at_once() {
        let (heap, _) = peaks(|| {
            let mut grown = black_box(vec![1_u8; 10_000]);
            grown.reserve_exact(20_000);
            drop(black_box(vec![0_u8; 50_000]));
            drop(black_box(vec![1_u8; 40_000]));
            uncounted(|| drop(black_box(vec![1_u8; 900_000])));
        });
        assert!((80_000..80_100).contains(&heap), "{heap}");
    }

    #[test]
    fn set_up_is_charged_only_what_it_keeps() {
        let mut meter = Meter::new(true).unwrap();
        let _kept = meter.charge_set_up(|| {
            use_stack::<40_000>();
            drop(black_box(vec![1_u8; 90_000]));
            black_box(vec![1_u8; 5000])
        });
        let costs = meter.read(false);
        assert!((5000..5100).contains(&costs.peak_heap_bytes.unwrap()));
        assert_eq!((costs.cpu_ns, costs.peak_stack_bytes), (0, Some(0)));
    }

    #[test]
    fn the_programs_peak_has_what_was_there_before_and_what_set_up_frees_again() {
        let _tables = black_box(vec![1_u8; 100_000]);
        let mut meter = Meter::new(true).unwrap();
        meter.charge_set_up(|| drop(black_box(vec![1_u8; 90_000])));
        meter.charge(|| drop(black_box(vec![1_u8; 5000])));
        let peak = meter.read(false).peak_program_heap_bytes.unwrap();
        assert!((189_000..195_000).contains(&peak), "{peak}");
    }

    #[test]
    fn heap_counts_aligned_blocks() {
        #[repr(align(64))]
        struct Aligned(#[expect(dead_code)] [u8; 6400]);
        let (heap, _) = peaks(|| {
            drop(black_box(Box::new(Aligned([1; 6400]))));
            // SAFETY: the block is freed once, and never used.
            unsafe { libc::free(black_box(libc::aligned_alloc(64, 3200))) };
        });
        assert!((6400..6600).contains(&heap), "{heap}");
    }

    #[test]
    fn stack_peak_is_the_deepest_frame() {
        let (_, shallow) = peaks(use_stack::<40_000>);
        let (_, deep) = peaks(use_stack::<3_000_000>);
        assert!((40_000..44_000).contains(&shallow), "{shallow}");
        assert!((3_000_000..3_004_000).contains(&deep), "{deep}");
    }

    #[test]
    fn no_stack_peak_is_left_from_the_endpoint_before() {
        for earlier in [use_stack::<400_000>, use_stack::<3_000_000>] {
            peaks(earlier);
            let (_, stack) = peaks(use_stack::<40_000>);
            assert!((40_000..44_000).contains(&stack), "{stack}");
        }
    }
}
