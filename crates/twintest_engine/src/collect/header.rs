//! What a file settles before any of it runs: its imports, hoisted mocks and environment.

use std::cell::LazyCell;

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::key::Key;
use crate::project::Project;
use crate::resolve::Target;
use crate::runner::doubles::{self, Action, Residue};
use crate::runner::{self, Runner};
use crate::syntax::{Flags, Kind, Node, Tree};

pub(crate) struct Header<'t> {
    /// The modules that it loads, sorted and without repeats, each with its `Import`.
    pub(crate) imports: Vec<(Target, Node<'t>)>,
    /// The last hoisted `mock` or `unmock` call for each module, sorted by module.
    pub(crate) mocks: Vec<(Key, Node<'t>)>,
    /// The modules that it or a set-up file may replace.
    pub(crate) mocked: FxHashSet<Key>,
    /// The calls by which set-up files do so.
    pub(crate) inherited_mocks: Vec<Node<'t>>,
    /// The comments that choose its environment or its JSX runtime.
    pub(crate) environment: Vec<&'t str>,
    /// What makes its set-up unlike any other file's: a set-up file asks which file it runs for,
    /// code is hoisted out of a function, or the config picks its environment by its path.
    pub(crate) unique_set_up: Option<Node<'t>>,
}

impl<'t> Header<'t> {
    pub(super) fn read(
        tree: &'t Tree,
        project: &Project,
        runner: &Runner,
        setup: &[&'t Tree],
    ) -> Header<'t> {
        let keeps_unused = LazyCell::new(|| project.keeps_unused_imports(&tree.path));
        let loads = |import: &Node| {
            import.kind() == Kind::Import
                && !import.is(Flags::AMBIENT)
                && !runner.modules.contains(&import.first().text())
                && (!import.is(Flags::UNUSED) || *keeps_unused)
        };
        let resolve = |import: Node<'t>| {
            (project.resolver.resolve(&tree.path, import.first().text()), import)
        };
        let mut imports: Vec<_> = tree.root().children().filter(loads).map(resolve).collect();
        imports.sort_by_key(|(target, _)| target.key);
        imports.dedup_by_key(|(target, _)| target.key);

        let mut mocks: Vec<_> = module_mocks(tree, project).collect();
        let inherited: Vec<_> = setup.iter().flat_map(|tree| module_mocks(tree, project)).collect();
        let mocked = mocks.iter().chain(&inherited).map(|&(module, _)| module).collect();
        let inherited_mocks = inherited.into_iter().map(|(_, call)| call).collect();
        mocks.retain(|&(_, call)| is_hoisted_mock(call, runner));
        mocks.reverse();
        mocks.sort_by_key(|&(module, _)| module);
        mocks.dedup_by_key(|&mut (module, _)| module);
        let is_own_path = |node: &Node| {
            matches!(node.kind(), Kind::Member | Kind::Key) && runner::is_file_path(node.text())
        };
        let reads_own_path =
            setup.iter().find_map(|tree| tree.root().descendants().find(is_own_path));
        let unique_set_up = reads_own_path
            .or_else(|| hoisted_from_function(tree))
            .or(project.varies_by_path.then(|| tree.root()));
        Header {
            imports,
            mocks,
            mocked,
            inherited_mocks,
            environment: environment(tree),
            unique_set_up,
        }
    }
}

fn hoisted_from_function(tree: &Tree) -> Option<Node<'_>> {
    memmem::find(tree.text.as_bytes(), b"hoisted")?;
    tree.root().descendants().find(|&it| {
        it.kind() == Kind::Call
            && doubles::written_action(it) == Some(Action::HoistCode)
            && it.owner().0 != tree.root()
    })
}

/// Hoisting goes by spelling.
pub(super) fn is_hoisted_mock(call: Node<'_>, runner: &Runner) -> bool {
    let is_mock = |call: &Node| {
        call.method_name().and_then(doubles::library_action) == Some(Action::HoistModule)
    };
    let mut chain = std::iter::successors(Some(call), |it| is_mock(it).then(|| it.first().first()));
    is_mock(&call)
        && chain
            .find(|it| !is_mock(it))
            .is_some_and(|it| runner.hoisting.objects.contains(&it.source()))
        && (runner.hoisting.from_anywhere || call.owner() == (call.tree.root(), true))
}

/// The calls that may replace a module before an import of it is used.
pub(super) fn module_mocks<'t>(
    tree: &'t Tree,
    project: &Project,
) -> impl Iterator<Item = (Key, Node<'t>)> {
    let runner = Runner::of(project.runner);
    let last = last_mock(tree.text.as_bytes(), runner);
    let nodes = tree.root().descendants().take(if last.is_some() { usize::MAX } else { 0 });
    let calls = nodes.filter(|node| node.kind() == Kind::Call);
    let calls = calls.take_while(move |call| Some(call.span().start as usize) < last);
    let is_mock = move |call: &Node| match call
        .method_name()
        .and_then(|name| doubles::method_action(call.first(), name))
    {
        Some(Action::HoistModule | Action::Set(Residue::MODULE)) => {
            !runner.hoisting.from_anywhere || is_hoisted_mock(*call, runner)
        }
        _ => false,
    };
    calls.filter(is_mock).filter_map(|call| {
        let target = call.arguments().next()?;
        let specifier = target
            .descendants()
            .find(|it| !matches!(it.kind(), Kind::Await | Kind::DynamicImport))?;
        let module = match specifier.kind() {
            Kind::String => project.resolver.resolve(&tree.path, specifier.text()).key,
            _ => project.resolver.tree().key(&tree.path).then(u64::from(call.id().0)),
        };
        Some((module, call))
    })
}

/// Where the last call that replaces a module may be named. It is nearly always near the top.
fn last_mock(text: &[u8], runner: &Runner) -> Option<usize> {
    if !runner.hoisting.from_anywhere {
        return memmem::find_iter(text, b"ock").last();
    }
    // Not `mockReturnValue`, nor `mock.calls`.
    let goes_on = |next: &u8| next.is_ascii_alphabetic() || *next == b'.';
    memmem::find_iter(text, b"mock").filter(|at| !text.get(at + 4).is_some_and(goes_on)).last()
}

fn environment(tree: &Tree) -> Vec<&str> {
    const MARK: &str = "-environment";
    let text = &tree.text;
    // The runner searches the whole text, strings included, and takes the first match.
    let settings = memmem::find_iter(text.as_bytes(), MARK)
        .filter(|&at| text[..at].ends_with("@vitest") || text[..at].ends_with("@jest"))
        .map(|at| &text[at + MARK.len()..]);
    let (mut name, mut options) = (None, None);
    for setting in settings {
        match setting.strip_prefix("-options") {
            Some(json) => {
                options = options.or(json
                    .trim_start()
                    .lines()
                    .next()
                    .map(|it| it.trim_end().trim_end_matches("*/").trim_end()))
            }
            None => {
                name = name.or(setting
                    .split(|it: char| it.is_whitespace() || it == '*')
                    .find(|it| !it.is_empty()))
            }
        }
    }
    let pragmas = tree.comments.iter().flat_map(|comment| {
        let comment = &text[comment.range()];
        comment
            .match_indices("@jsx")
            .filter_map(|(at, _)| comment[at..].split(['*', '\n']).next())
            .map(str::trim_end)
    });
    name.into_iter().chain(options).chain(pragmas).collect()
}
