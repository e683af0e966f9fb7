//! Runs oxc within bounds. It has no depth guard, and some inputs make it backtrack without end.

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{SemanticBuilder, Stats};
use oxc_span::SourceType;

use super::lower::lower;
use super::tree::Tree;
use crate::location::{LineIndex, Span};
use crate::reason::Reason;
use crate::summary::Exclusion;

const MB: usize = 1 << 20;
const MAX_FILE_SIZE: usize = 8 * MB;

/// The stack that a thread needs to call `parse`. Only the pages that it touches cost memory.
pub(crate) const WORKER_STACK: usize = 256 * MB;
/// The largest stack that a file is given a thread of its own for.
const MAX_STACK: usize = 2048 * MB;

pub(crate) fn parse(path: Arc<Path>, mut text: String) -> Result<Tree, Exclusion> {
    if text.len() > MAX_FILE_SIZE {
        let detail = format!("{} MB, and the limit is {} MB", text.len() / MB, MAX_FILE_SIZE / MB);
        return Err(refusal(Reason::FileTooLarge, detail));
    }
    if path.extension().is_some_and(|extension| extension == "json") {
        // As CommonJS, its keys can also be imported by name.
        text.insert_str(0, "module.exports = ");
    }
    let stack = stack_needed(&text);
    let parse =
        || ARENA.with_borrow_mut(|arena| parse_in(&arena.sized_for(text.len()), &path, &text));
    // A full arena panics, which is how runaway backtracking ends.
    let bounded = || catch_unwind(AssertUnwindSafe(parse)).ok();
    let parsed = if stack <= WORKER_STACK / 2 {
        bounded()
    } else if stack <= MAX_STACK {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, bounded);
            thread.ok()?.join().ok()?
        })
    } else {
        None
    };
    let tree = parsed.unwrap_or_else(|| Err(refusal(Reason::TooDeep, String::new())))?;
    Ok(Tree { text, ..tree })
}

fn refusal(reason: Reason, detail: String) -> Exclusion {
    Exclusion { reason, location: None, detail: detail.into() }
}

fn parse_in(allocator: &Allocator, path: &Arc<Path>, text: &str) -> Result<Tree, Exclusion> {
    let fail = |reason, span: Span, detail: &str| Exclusion {
        reason,
        location: Some(LineIndex::new(text).locate(path, text, span)),
        detail: detail.into(),
    };
    let source_type = match SourceType::from_path(path) {
        Ok(source_type) if source_type.is_typescript() => source_type,
        Ok(source_type) => source_type.with_jsx(true),
        Err(_) => SourceType::mjs(),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(allocator, text, source_type).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        let offset = text.floor_char_boundary(offset) as u32;
        let reason = if parsed.is_flow_language { Reason::Flow } else { Reason::SyntaxError };
        return Err(fail(reason, Span::new(offset, offset), &error.message));
    }
    // A guess at the sizes of its tables spares oxc a pass that counts them.
    let per = |bytes: u32| text.len() as u32 / bytes;
    let builder = SemanticBuilder::new().with_stats(Stats::new(0, per(100), per(100), per(30)));
    let semantic = builder.build(&parsed.program).semantic;
    lower(path, &parsed.program, semantic.scoping()).map_err(|span| fail(Reason::TooDeep, span, ""))
}

/// An upper bound on the stack that oxc takes, from the worst that each byte has been seen to
/// cost. Debug builds take more, which `WORKER_STACK / 2` leaves room for.
fn stack_needed(text: &str) -> usize {
    const OPENER: usize = 4096;
    const OTHER: usize = 1024;
    if text.len() * OPENER <= WORKER_STACK / 2 {
        return text.len() * OPENER;
    }
    // Words and spaces open no level of their own: a keyword that does has a byte after it.
    let costs = text.as_bytes().windows(2).map(|pair| match pair {
        [b'(' | b'[' | b'{' | b'<', _] => OPENER,
        [b')' | b']' | b'}' | b',' | b';' | b' ' | b'\n' | b'\r' | b'\t', _] => 0,
        [byte, next] if byte.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() => 0,
        _ => OTHER,
    });
    costs.sum()
}

thread_local! {
    static ARENA: RefCell<Arena> = const { RefCell::new(Arena { memory: None }) };
}

/// An oxc allocator that cannot grow, over memory that a thread reuses from file to file.
struct Arena {
    memory: Option<(NonNull<u8>, Layout)>,
}

impl Arena {
    /// An empty allocator whose capacity depends on `source_len` alone.
    fn sized_for(&mut self, source_len: usize) -> ManuallyDrop<Allocator> {
        let size = (16 * MB + 64 * source_len).next_multiple_of(Allocator::RAW_MIN_ALIGN);
        let (start, layout) = match self.memory {
            Some((start, layout)) if layout.size() >= size => (start, layout),
            _ => {
                let layout =
                    Layout::from_size_align(size.next_power_of_two(), Allocator::RAW_MIN_ALIGN)
                        .expect("the size is bounded by `MAX_FILE_SIZE`");
                // SAFETY: the layout is not empty.
                let start = NonNull::new(unsafe { System.alloc(layout) });
                let memory = (start.unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout);
                *self = Arena { memory: Some(memory) };
                memory
            }
        };
        // SAFETY: the region is the last `size` bytes of our allocation, whose size and start are
        // aligned as `size` is. oxc fills it from the end, so every file reuses the same pages.
        // `ManuallyDrop` leaves freeing to us, and the allocator does not outlive this borrow.
        unsafe {
            let region = start.add(layout.size() - size);
            ManuallyDrop::new(Allocator::from_raw_parts(region, size, start, layout))
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if let Some((start, layout)) = self.memory {
            // SAFETY: `sized_for` allocated it with this layout.
            unsafe { System.dealloc(start.as_ptr(), layout) };
        }
    }
}
