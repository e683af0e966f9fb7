//! The runner that a file's imports name, which wins over any config.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Project, TestFile};
use crate::options::RunnerKind;
use crate::resolve::Resolver;
use crate::runner::{self, Runner};
use crate::syntax::{Flags, Kind, Modules, Node, Tree};

/// How many files a test function is followed through.
const MAX_HOPS: usize = 4;

impl TestFile {
    /// The projects to analyze the file under, now that its code is known.
    pub(crate) fn projects_for(&self, tree: &Tree, modules: &Modules) -> SmallVec<[&Project; 1]> {
        let claimant = &*self.projects[0];
        let kind = api_module(tree, &claimant.resolver, modules)
            .filter(|module| !Runner::of(claimant.runner).modules.contains(module))
            .and_then(Runner::behind)
            .unwrap_or(claimant.runner);
        let projects = self.projects.iter().map(|it| &**it).filter(|it| it.runner == kind);
        let most = if Runner::of(kind).projects_read_alike { 1 } else { usize::MAX };
        let mut projects: SmallVec<_> = projects.take(most).collect();
        if projects.is_empty() {
            projects.push(claimant.under(kind));
        }
        projects
    }
}

impl Project {
    /// The project of a file that this one claims, but that is written for another runner.
    fn under(&self, runner: RunnerKind) -> &Project {
        self.under_others[runner as usize]
            .get_or_init(|| Box::new(Project::new(runner, self.key, Arc::clone(&self.resolver))))
    }
}

/// The runner's module that a file takes its test function from, or else its helpers.
pub(super) fn api_module<'t>(
    tree: &'t Tree,
    resolver: &Resolver,
    modules: &'t Modules,
) -> Option<&'t str> {
    // Playwright's `expect` and Node's `mock` work under any runner.
    let needs_its_runner = |&(module, names): &(&str, Node)| {
        let is_callable = |runner: &Runner| runner.test_has_exports && takes_whole(names);
        Runner::behind(module).map(Runner::of).is_some_and(|it| it.has_globals || is_callable(it))
    };
    source_of_tests(tree, resolver, modules, MAX_HOPS)
        .or_else(|| Some(loads(tree).find(needs_its_runner)?.0))
}

fn source_of_tests<'t>(
    tree: &'t Tree,
    resolver: &Resolver,
    modules: &'t Modules,
    hops: usize,
) -> Option<&'t str> {
    let gives_tests = |&(_, names): &(&str, Node)| {
        names.descendants().any(|name| match name.kind() {
            Kind::ImportName | Kind::Key => runner::declares(name.text()),
            Kind::Binding => name.symbol().is_some_and(|it| runner::declares(it.name())),
            _ => false,
        })
    };
    let mut sources = loads(tree).filter(gives_tests).map(|(module, _)| module);
    sources.clone().find(|module| Runner::behind(module).is_some()).or_else(|| {
        let hops = hops.checked_sub(1)?;
        let file = sources.find_map(|module| resolver.resolve(&tree.path, module).file)?;
        source_of_tests(modules.get(&file).ok()?, resolver, modules, hops)
    })
}

/// Whether an import or a declarator names the module as a whole.
fn takes_whole(names: Node) -> bool {
    let is_whole =
        |name: Node| name.kind() == Kind::ImportName && matches!(name.text(), "default" | "*");
    names.children().any(is_whole)
        || names.first().kind() == Kind::Binding && names.parts::<2>()[1].kind() == Kind::Call
}

/// The modules that a file imports or requires at its top, each with the code that names its parts.
fn loads(tree: &Tree) -> impl Iterator<Item = (&str, Node<'_>)> + Clone {
    let statements = tree.root().children();
    let imports =
        statements.clone().filter(|it| it.kind() == Kind::Import && !it.is(Flags::AMBIENT));
    let declarations = statements.filter(|it| matches!(it.kind(), Kind::Declaration(_)));
    let requires = declarations.flat_map(Node::children).filter_map(|declarator| {
        let call = declarator.parts::<2>()[1].access_root();
        let is_require =
            call.kind() == Kind::Call && call.first().external_name() == Some("require");
        let specifier = is_require.then(|| call.arguments().next())??;
        (specifier.kind() == Kind::String).then(|| (specifier.text(), declarator))
    });
    imports.map(|import| (import.first().text(), import)).chain(requires)
}
