//! The address space that parsing takes: stacks, and arenas that cannot grow.
//!
//! Both are reserved far larger than they are used. Only the pages that are touched cost memory,
//! but under a cap such as `ulimit -v` all of it counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::ptr::NonNull;

use oxc_allocator::Allocator;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub(super) const MB: usize = 1 << 20;
pub(super) const WORKER_STACK: usize = 256 * MB;

/// An arena has this much, and `ARENA_PER_BYTE` for each byte of source.
const ARENA_BASE: usize = 16 * MB;
const ARENA_PER_BYTE: usize = 64;
/// The block that a thread reuses from file to file. A file that needs more gets one of its own.
const KEPT_BLOCK: usize = 64 * MB;

/// Starts threads that may call `parse`: one for each core by default, and fewer if that many
/// would take more than half of the address space that is left.
pub(crate) fn workers(wanted: Option<usize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let wanted = wanted.filter(|&count| count > 0).unwrap_or_else(cores);
    let room: Vec<_> = (0..wanted).map_while(|_| Block::new(2 * WORKER_STACK)).collect();
    // The compiler may take an allocation that nothing looks at to have succeeded.
    let count = std::hint::black_box(room).len().max(1);
    ThreadPoolBuilder::new().num_threads(count).stack_size(WORKER_STACK).build()
}

/// Lends an empty allocator whose capacity depends on `source_len` alone, and which panics when it
/// is full. `None` if the system has no room for it.
pub(super) fn with_arena<T>(source_len: usize, work: impl FnOnce(&Allocator) -> T) -> Option<T> {
    thread_local!(static KEPT: Cell<Option<Block>> = const { Cell::new(None) });

    let size =
        (ARENA_BASE + ARENA_PER_BYTE * source_len).next_multiple_of(Allocator::RAW_MIN_ALIGN);
    if size > KEPT_BLOCK {
        return Some(Block::new(size)?.lend(size, work));
    }
    let mut block = KEPT.take().or_else(|| Block::new(KEPT_BLOCK))?;
    let result = block.lend(size, work);
    KEPT.set(Some(block));
    Some(result)
}

/// Memory straight from the system, which gets it back on drop.
struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

impl Block {
    fn new(size: usize) -> Option<Block> {
        let layout = Layout::from_size_align(size.max(1), Allocator::RAW_MIN_ALIGN).ok()?;
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { System.alloc(layout) })?;
        Some(Block { start, layout })
    }

    /// Lends the last `size` bytes. oxc fills them from the end, so every file reuses the same
    /// pages.
    fn lend<T>(&mut self, size: usize, work: impl FnOnce(&Allocator) -> T) -> T {
        let Block { start, layout } = *self;
        assert!((Allocator::RAW_MIN_SIZE..=layout.size()).contains(&size));
        assert!([size, layout.size()].iter().all(|it| it.is_multiple_of(Allocator::RAW_MIN_ALIGN)));
        // SAFETY: the bytes are in the block, and are as many and as aligned as oxc needs.
        // `ManuallyDrop` leaves freeing to us, and the allocator ends with this call.
        let allocator = ManuallyDrop::new(unsafe {
            Allocator::from_raw_parts(start.add(layout.size() - size), size, start, layout)
        });
        work(&allocator)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { System.dealloc(self.start.as_ptr(), self.layout) };
    }
}
