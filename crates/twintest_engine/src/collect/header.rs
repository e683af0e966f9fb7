//! What a file settles before any of it runs: its imports, hoisted mocks and environment.

use memchr::memmem;

use crate::key::Key;
use crate::project::Project;
use crate::resolve::Target;
use crate::runner::doubles::{self, Action};
use crate::runner::{self, Runner};
use crate::syntax::{Flags, Kind, Node, Tree};

pub(crate) struct Header<'t> {
    /// The modules that it loads, sorted and without repeats, each with its `Import`.
    pub(crate) imports: Vec<(Target, Node<'t>)>,
    /// The last `vi.mock` or `vi.unmock` call for each module, sorted by module.
    pub(crate) mocks: Vec<(Key, Node<'t>)>,
    /// The comments that choose its environment or its JSX runtime.
    pub(crate) environment: Vec<&'t str>,
    /// Where a set-up file asks which test file it runs for.
    pub(crate) reads_own_path: Option<Node<'t>>,
}

impl<'t> Header<'t> {
    pub(super) fn read(
        tree: &'t Tree,
        project: &Project,
        runner: &Runner,
        setup: &[&'t Tree],
    ) -> Header<'t> {
        let loads = |import: &Node| {
            import.kind() == Kind::Import
                && !import.is(Flags::AMBIENT)
                && !runner.modules.contains(&import.first().text())
                && (!import.is(Flags::UNUSED) || project.keeps_unused_imports(&tree.path))
        };
        let resolve = |import: Node<'t>| {
            (project.resolver.resolve(&tree.path, import.first().text()), import)
        };
        let mut imports: Vec<_> = tree.root().children().filter(loads).map(resolve).collect();
        imports.sort_by_key(|(target, _)| target.key);
        imports.dedup_by_key(|(target, _)| target.key);

        let mut mocks: Vec<_> = hoisted_mocks(tree, project).collect();
        mocks.reverse();
        mocks.sort_by_key(|&(module, _)| module);
        mocks.dedup_by_key(|&mut (module, _)| module);
        let is_own_path = |node: &Node| {
            matches!(node.kind(), Kind::Member | Kind::Key) && runner::is_file_path(node.text())
        };
        let reads_own_path =
            setup.iter().find_map(|tree| tree.root().descendants().find(is_own_path));
        Header { imports, mocks, environment: environment(tree), reads_own_path }
    }
}

/// Hoisting goes by spelling, wherever the call is and whether or not it is reached.
pub(super) fn is_hoisted_mock(call: Node<'_>) -> bool {
    call.method_name().and_then(doubles::library_action) == Some(Action::HoistModule)
        && matches!(call.first().first().source(), "vi" | "vitest")
}

pub(super) fn hoisted_mocks<'t>(
    tree: &'t Tree,
    project: &Project,
) -> impl Iterator<Item = (Key, Node<'t>)> {
    let may_mock = memmem::find(tree.text.as_bytes(), b"mock").is_some();
    let nodes = tree.root().descendants().take(if may_mock { usize::MAX } else { 0 });
    nodes.filter(|node| node.kind() == Kind::Call && is_hoisted_mock(*node)).filter_map(|call| {
        let target = call.arguments().next()?;
        let specifier = target
            .descendants()
            .find(|it| !matches!(it.kind(), Kind::Await | Kind::DynamicImport))?;
        let module = match specifier.kind() {
            Kind::String => project.resolver.resolve(&tree.path, specifier.text()).key,
            _ => project.resolver.tree().key(&tree.path).then(u64::from(call.id.0)),
        };
        Some((module, call))
    })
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
