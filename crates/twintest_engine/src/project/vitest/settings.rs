//! What the settings of one Vitest project mean to us.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::eval::Data;
use crate::key::Key;
use crate::options::RunnerKind;
use crate::project::claim::{Claim, Kind, Selection};
use crate::project::config::{Reader, alias_list, get, items, object};
use crate::project::{AutoResets, Context, Project};
use crate::resolve::{Alias, Settings, Target};
use crate::runner::title::Style;
use crate::source::join;
use crate::summary::HookOrder;
use crate::summary::Notice;

const DEFAULT_INCLUDE: &[&str] = &["**/*.{test,spec}.?(c|m)[jt]s?(x)"];
const BENCHMARK_INCLUDE: &[&str] = &["**/*.{bench,benchmark}.?(c|m)[jt]s?(x)"];
const TYPECHECK_INCLUDE: &[&str] = &["**/*.{test,spec}-d.?(c|m)[jt]s?(x)"];

/// A constant that `vitest/config` exports.
pub(in crate::project) fn constant(name: &str, major: u32) -> Option<Data> {
    let list =
        |texts: &[&str]| Data::Array(texts.iter().map(|&text| Data::String(text.into())).collect());
    let (include, exclude) = (list(DEFAULT_INCLUDE), list(default_exclude(major)));
    // Coverage selects no test, so its patterns do not matter.
    let coverage = object([("exclude", list(&[]))]);
    Some(match name {
        "defaultInclude" => include,
        "defaultExclude" => exclude,
        "coverageConfigDefaults" => coverage,
        "configDefaults" => {
            let typecheck =
                object([("include", list(TYPECHECK_INCLUDE)), ("exclude", exclude.clone())]);
            object([
                ("include", include),
                ("exclude", exclude),
                ("typecheck", typecheck),
                ("coverage", coverage),
            ])
        }
        _ => return None,
    })
}

fn default_exclude(major: u32) -> &'static [&'static str] {
    if major >= 4 {
        return &["**/node_modules/**", "**/.git/**"];
    }
    &[
        "**/node_modules/**",
        "**/dist/**",
        "**/cypress/**",
        "**/.{idea,git,cache,output,temp}/**",
        "**/{karma,rollup,webpack,vite,vitest,jest,ava,babel,nyc,cypress,tsup,build,eslint,prettier}.config.*",
    ]
}

/// Settings that cannot change what a test does, and those that enter the key once resolved.
const NOT_IN_KEY: &[&str] = &[
    "extends",
    "root",
    "build",
    "cacheDir",
    "test.name",
    "test.root",
    "test.dir",
    "test.include",
    "test.exclude",
    "test.includeSource",
    "test.projects",
    "test.workspace",
    "test.typecheck.enabled",
    "test.typecheck.include",
    "test.typecheck.exclude",
    "test.benchmark",
    "test.coverage",
    "test.reporters",
    "test.outputFile",
    "test.watch",
    "test.passWithNoTests",
    "test.setupFiles",
    "test.globalSetup",
];

/// One project, as its config states it.
pub(super) struct Definition {
    pub config: Data,
    /// Its root, unless the config moves it.
    pub root: PathBuf,
    /// The config file, or the folder that has none.
    pub origin: PathBuf,
    /// Its place among the projects written in that file.
    pub index: usize,
}

impl Definition {
    pub(super) fn claim(&self, context: &Context, major: u32) -> (Claim, Option<Notice>) {
        let mut reader = Reader::new(&self.config);
        let root = reader.text("test.root").or_else(|| reader.text("root"));
        let root = join(&self.root, root.unwrap_or("."));
        let selections = selections(&mut reader, &root, major);
        let project = Arc::new(self.project(context, &mut reader, &root, major));
        (Claim { project, selections }, reader.notice(&self.origin, "test"))
    }

    fn project(&self, context: &Context, reader: &mut Reader, root: &Path, major: u32) -> Project {
        let resolver = context.resolver_with(self.resolving(reader, root));
        let mut modules = |setting| -> Vec<Target> {
            reader.texts(setting, &[]).iter().map(|name| resolver.resolve_setting(name)).collect()
        };
        let (setup, global_setup) = (modules("test.setupFiles"), modules("test.globalSetup"));
        let keys = |targets: &[Target]| targets.iter().map(|target| target.key).collect::<Key>();
        let origin = context.tree().key(&self.origin).then(self.index as u64);
        let is_unknown = |setting| items(get(&self.config, setting)).contains(&Data::Unknown);
        let hides_setup = is_unknown("test.setupFiles") || is_unknown("test.globalSetup");
        let is_env_file = |name: &[u8]| name.starts_with(b".env") && !name.ends_with(b"example");
        let listing = context.tree().list(root);
        let has_env_file = listing.entries.iter().any(|it| is_env_file(it.name.as_encoded_bytes()));
        let key = (reader.key(context.tree(), root, NOT_IN_KEY, origin))
            .then(keys(&setup))
            .then(keys(&global_setup))
            .then(if hides_setup { origin } else { Key::default() })
            .then(if has_env_file { context.tree().key(root) } else { Key::default() })
            .then(u64::from(major));

        let may_have_globals = reader.is_open("test") || is_unknown("test.globals");
        let globals = reader.flag("test.globals").unwrap_or(may_have_globals);
        let width = match major {
            5.. => reader.number("test.taskTitleValueFormatTruncate"),
            _ => reader.number("test.chaiConfig.truncateThreshold"),
        };
        Project {
            major,
            globals: globals || context.options.globals,
            setup_files: setup.into_iter().filter_map(|target| target.file).collect(),
            auto_resets: AutoResets {
                clear_mocks: reader.flag("test.clearMocks").unwrap_or(major >= 5),
                reset_mocks: reader.flag("test.mockReset").unwrap_or(false),
                restore_mocks: reader.flag("test.restoreMocks").unwrap_or(false),
                unstub_envs: reader.flag("test.unstubEnvs").unwrap_or(false),
                unstub_globals: reader.flag("test.unstubGlobals").unwrap_or(false),
            },
            // Taking tests to overlap can only hide a duplicate.
            concurrent: (reader.flag("test.sequence.concurrent"))
                .unwrap_or(is_unknown("test.sequence.concurrent")),
            varies_by_path: !items(get(&self.config, "test.environmentMatchGlobs")).is_empty(),
            hook_order: match reader.text("test.sequence.hooks") {
                Some("stack") => HookOrder::Stack,
                Some("list") => HookOrder::AsWritten,
                None if major >= 2 && !is_unknown("test.sequence.hooks") => HookOrder::Stack,
                _ => HookOrder::Unordered,
            },
            title_style: Style::vitest(major, width.map(|width| width as usize)),
            ..Project::new(RunnerKind::Vitest, key, resolver)
        }
    }

    fn resolving(&self, reader: &mut Reader, root: &Path) -> Settings {
        let mut aliases = Vec::new();
        for setting in ["test.alias", "resolve.alias"] {
            for entry in alias_list(get(&self.config, setting)) {
                let alias = match (get(&entry, "find"), get(&entry, "replacement")) {
                    (Data::String(find), Data::String(to)) => Some(Alias::prefix(find, to)),
                    (Data::Regex(find), Data::String(to)) => Alias::pattern(find, to),
                    _ => None,
                };
                match alias {
                    Some(alias) => aliases.push(alias),
                    None => reader.give_up(setting),
                }
            }
        }
        let conditions = ["resolve.conditions", "ssr.resolve.conditions"];
        let is_paths_plugin = |plugin: &Data| matches!(get(plugin, "name"), Data::String(name) if &**name == "vite-tsconfig-paths");
        Settings {
            root: root.to_owned(),
            aliases,
            conditions: conditions
                .into_iter()
                .flat_map(|setting| reader.texts(setting, &[]))
                .collect(),
            tsconfig_paths: reader.flag("resolve.tsconfigPaths") == Some(true)
                || items(get(&self.config, "plugins")).iter().any(is_paths_plugin),
        }
    }
}

fn selections(reader: &mut Reader, root: &Path, major: u32) -> Vec<Selection> {
    let folder = join(root, reader.text("test.dir").unwrap_or("."));
    let exclude = reader.texts("test.exclude", default_exclude(major));
    let include = reader.texts("test.include", DEFAULT_INCLUDE);
    let in_source = reader.texts("test.includeSource", &[]);
    let mut selections = vec![
        Selection::new(Kind::Tests, &folder, include, &exclude),
        Selection::new(Kind::Containing("import.meta.vitest"), &folder, in_source, &exclude),
    ];
    if reader.flag("test.typecheck.enabled") == Some(true) {
        if reader.flag("test.typecheck.only") == Some(true) {
            selections.clear();
        }
        let include = reader.texts("test.typecheck.include", TYPECHECK_INCLUDE);
        let exclude = reader.texts("test.typecheck.exclude", default_exclude(major));
        selections.push(Selection::new(Kind::TypeTests, &folder, include, &exclude));
    }
    let include = reader.texts("test.benchmark.include", BENCHMARK_INCLUDE);
    let exclude = reader.texts("test.benchmark.exclude", default_exclude(major));
    selections.push(Selection::new(Kind::Benchmarks, &folder, include, &exclude));
    selections
}
