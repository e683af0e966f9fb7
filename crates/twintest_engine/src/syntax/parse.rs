//! Runs oxc within bounds. It has no depth guard, and some inputs make it backtrack without end.

use std::path::Path;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{SemanticBuilder, Stats};
use oxc_span::SourceType;

use super::lower::lower;
use super::space::{MB, WORKER_STACK, with_arena};
use super::stack;
use super::tree::Tree;
use crate::location::{LineIndex, Span};
use crate::panics::contain;
use crate::reason::Reason;
use crate::summary::Exclusion;

const MAX_FILE_SIZE: usize = 8 * MB;
/// The largest stack that a file is given a thread of its own for.
const MAX_STACK: usize = 2048 * MB;
/// Unoptimized code has larger frames.
const FRAME_GROWTH: usize = if cfg!(debug_assertions) { 2 } else { 1 };

/// Call it on one of the `workers`.
pub(crate) fn parse(path: Arc<Path>, mut text: String) -> Result<Tree, Exclusion> {
    if text.len() > MAX_FILE_SIZE {
        let (size, limit) = (text.len().div_ceil(MB), MAX_FILE_SIZE / MB);
        let detail = format!("{size} MB, and the limit is {limit} MB");
        return Err(Exclusion::new(Reason::FileTooLarge, detail));
    }
    if path.extension().is_some_and(|extension| extension == "json") {
        // As CommonJS, its keys can also be imported by name.
        text.insert_str(0, "module.exports = ");
    }
    // The other half is for the frames below, and for unoptimized code.
    let stack = stack::needed(&text, WORKER_STACK / 2);
    let parse = || with_arena(text.len(), |arena| contain(|| parse_in(arena, &path, &text))?);
    let parsed = if stack <= WORKER_STACK / 2 {
        parse()
    } else if stack <= MAX_STACK {
        let thread = std::thread::Builder::new().stack_size(stack * FRAME_GROWTH);
        std::thread::scope(|scope| thread.spawn_scoped(scope, parse).ok()?.join().ok()?)
    } else {
        Some(Err(Exclusion::new(Reason::FileTooLarge, "it has too many brackets and operators")))
    };
    let no_room = || Exclusion::new(Reason::FileTooLarge, "there is not enough memory to parse it");
    let tree = parsed.ok_or_else(no_room)??;
    Ok(Tree { text, ..tree })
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
    // A full arena panics, which is how runaway backtracking ends.
    let parsed =
        contain(|| Parser::new(allocator, text, source_type).with_options(options).parse())
            .map_err(|panic| {
                let is_full = ["out of memory", "allocation error"]
                    .iter()
                    .any(|it| panic.detail.contains(it));
                if is_full { Exclusion::new(Reason::TooDeep, "") } else { panic }
            })?;
    // With parentheses dropped, oxc takes `{(a, b)}` in JSX for the forbidden `{a, b}`.
    let mut errors =
        parsed.diagnostics.errors().filter(|it| it.code.number.as_deref() != Some("18007"));
    if let Some(error) = errors.next() {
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
