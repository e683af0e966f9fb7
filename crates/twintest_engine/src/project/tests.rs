use std::path::Path;
use std::sync::Arc;

use super::{Discovery, discover};
use crate::options::{Options, RunnerKind};
use crate::source::{Memory, Source};
use crate::syntax::Modules;

fn discover_in(source: Arc<dyn Source>, options: Options) -> Discovery {
    discover(&Modules::new(source, &crate::runner::VOCABULARY), &options).unwrap()
}

fn options(path: &Path) -> Options {
    Options { paths: vec![path.components().collect()], base: "/p".into(), ..Options::default() }
}

/// Each of `files` is a path, or `path: text`.
fn memory(files: &[&str]) -> Arc<dyn Source> {
    let files = files.iter().map(|file| file.split_once(": ").unwrap_or((file, "")));
    Arc::new(Memory::from_iter(files.map(|(path, text)| (Path::new("/p").join(path), text))))
}

fn at(path: &str, files: &[&str]) -> Discovery {
    discover_in(memory(files), options(&Path::new("/p").join(path)))
}

/// The files, and then the notices with their codes.
fn outline(discovery: &Discovery) -> String {
    let name = |path: &Path| path.file_name().unwrap().display().to_string();
    let files = discovery.files.iter().map(|file| name(&file.path));
    let notices = discovery.notices.iter();
    let notices =
        notices.map(|one| format!("{}({})", name(&one.path), one.exclusion.reason.code()));
    files.chain(notices).collect::<Vec<_>>().join(" ")
}

/// Whether each config gives a project the same key as the other.
fn same_key(first: &str, second: &str) -> bool {
    let first = format!("a/vitest.config.ts: {first}");
    let second = format!("b/vitest.config.ts: {second}");
    let found = at("", &[&first, &second, "a/a.test.ts", "b/b.test.ts", "set-up.ts"]);
    found.files[0].projects[0].key == found.files[1].projects[0].key
}

#[test]
fn ignore_files_apply_from_above_and_within() {
    let files = [
        ".gitignore: \u{feff}out/\r\n/a/top.*\r\n*.spec.ts\r\n{x,y}.test.ts\r\n",
        "a/.gitignore: !kept.spec.ts",
        "a/.twintestignore: own.test.ts",
        "a/out/built.test.ts",
        "a/top.test.ts",
        "a/deep/top.test.js",
        "a/gone.spec.ts",
        "a/kept.spec.ts",
        "a/own.test.ts",
        "a/x.test.ts",
    ];
    assert_eq!(outline(&at("a", &files)), "top.test.js kept.spec.ts x.test.ts");
    assert_eq!(outline(&at("a/out/built.test.ts", &files)), "");
    assert_eq!(outline(&at("a/out", &files)), "built.test.ts");
}

#[test]
fn a_file_that_two_runners_claim_is_kept_for_both() {
    let files = ["jest.config.json: {}", "playwright.config.js: module.exports = {}", "a.spec.js"];
    let runners: Vec<_> = at("", &files).files[0].projects.iter().map(|it| it.runner).collect();
    assert_eq!(runners, [RunnerKind::Jest, RunnerKind::Playwright]);
}

#[test]
fn the_chosen_runner_wins_over_a_dependency() {
    let files = memory(&[r#"package.json: {"devDependencies": {"jest": "30"}}"#, "a.test.js"]);
    let runner = |runner| {
        discover_in(Arc::clone(&files), Options { runner, ..options("/p".as_ref()) }).files[0]
            .projects[0]
            .runner
    };
    assert_eq!([None, Some(RunnerKind::Mocha)].map(runner), [RunnerKind::Jest, RunnerKind::Mocha]);
}

#[cfg(unix)]
#[test]
fn links_neither_loop_nor_repeat_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    for file in ["project/a.test.ts", "outside/b.test.ts"].map(|file| folder.path().join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "").unwrap();
    }
    let links = [
        ("here", "."),
        ("up", ".."),
        ("shared", "../outside"),
        ("again.test.ts", "a.test.ts"),
        ("gone.test.ts", "nowhere"),
        ("loop.test.ts", "loop.test.ts"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let found = discover_in(Arc::new(crate::source::Disk), options(&root));
    let expected =
        "b.test.ts a.test.ts gone.test.ts(unreadable-file) loop.test.ts(unreadable-file)";
    assert_eq!(outline(&found), expected);
}

#[test]
fn what_no_config_claims_is_listed() {
    let files = [
        "vitest.config.ts: export default { test: { include: ['a.*'], includeSource: ['src/*'] } }",
        "a.test.ts",
        "b.test.ts",
        "c.bench.ts",
        "src/inline.ts: if (import.meta.vitest) {}",
        "src/plain.ts",
    ];
    let expected = "a.test.ts inline.ts b.test.ts(unclaimed) c.bench.ts(benchmark)";
    assert_eq!(outline(&at("", &files)), expected);

    let (include, exclude) = (Some(vec!["*.test.ts".into()]), vec!["a.*".into()]);
    let own = Options { include, exclude, ..options(Path::new("/p")) };
    assert_eq!(outline(&discover_in(memory(&files), own)), "b.test.ts");
}

#[test]
fn scripts_name_configs_and_turn_on_settings() {
    let found = at(
        "",
        &[
            r#"package.json: { "scripts": { "e": "tsc && CI=1 vitest -c cfg/e.ts --globals --typecheck" } }"#,
            "cfg/e.ts: module.exports = { test: { include: ['e2e/*'] } }",
            "e2e/a.ts",
            "t.test-d.ts",
        ],
    );
    assert_eq!(outline(&found), "a.ts t.test-d.ts");
    assert!(found.files[0].projects[0].globals && found.files[1].typecheck);
}

#[test]
fn a_package_is_the_same_from_inside() {
    let files = [
        "package.json: {}",
        "vitest.config.ts: export default { test: { projects: ['libs/*', { define: { A: 1 } }] } }",
        "libs/a/vitest.config.ts: export default { plugins: [() => {}], test: { globals: true } }",
        "libs/a/a.test.ts",
    ];
    let keys = |path| at(path, &files).files[0].projects.iter().map(|p| p.key).collect::<Vec<_>>();
    assert_eq!(keys("").len(), 2);
    assert_eq!([keys("libs/a"), keys("libs/a/a.test.ts")], [keys(""), keys("")]);
}

#[test]
fn a_workspace_file_counts_until_version_4() {
    let with = |version: &str| {
        let manifest =
            format!(r#"package.json: {{ "devDependencies": {{ "vitest": "{version}" }} }}"#);
        let workspace = "vitest.workspace.ts: export default ['a']";
        outline(&at("", &[&manifest, workspace, "a/a.test.ts", "b/b.test.ts"]))
    };
    assert_eq!([with("3"), with("4")], ["a.test.ts b.test.ts(unclaimed)", "a.test.ts b.test.ts"]);
}

#[test]
fn a_vite_config_without_tests_claims_nothing() {
    let found = at(
        "",
        &[
            "vitest.config.ts: export default { test: { globals: true } }",
            "app/vite.config.ts: export default { base: '/latest:' }",
            "app/a.test.ts",
        ],
    );
    assert!(found.files[0].projects[0].globals);
}

#[test]
fn an_unreadable_config_falls_back_and_says_so() {
    for config in [
        "export default {{",
        "import preset from 'preset'; export default preset()",
        "import { globs } from 'preset'; export default { test: { include: globs } }",
        "import base from 'preset'; export default { ...base, test: { ...base.test } }",
        "while (true) {} export default {}",
    ] {
        let found = at("", &[&format!("vitest.config.ts: {config}"), "a.test.ts"]);
        assert_eq!(outline(&found), "a.test.ts vitest.config.ts(unreadable-config)", "{config}");
    }
}

#[test]
fn configs_are_keyed_by_what_they_do() {
    let named =
        "export default { test: { name: 'a', include: ['*.test.ts'], setupFiles: '../set-up' } }";
    let joined = "import { join } from 'node:path'
        export default { test: { setupFiles: [join(import.meta.dirname, '../set-up.ts')] } }";
    assert!(same_key(named, joined));
    assert!(!same_key(named, "export default {}"));
    let with_env = |value| format!("export default {{ test: {{ env: {{ BASE: '{value}' }} }} }}");
    assert!(!same_key(&with_env("/api"), &with_env("/api/")));
    assert!(!same_key(&with_env("../x"), &with_env("./../x")));
    for may_differ in [
        "export default { resolve: { alias: { x: './x' } } }",
        "export default { plugins: [{ transform() {} }] }",
        "import env from 'env'; export default { test: { env } }",
        "import files from 'files'; export default { test: { setupFiles: files } }",
    ] {
        assert!(!same_key(may_differ, may_differ), "{may_differ}");
    }
}

#[test]
fn configs_may_use_node_and_other_files() {
    for pattern in [
        "path.resolve(__dirname, 'x/../a.ts')",
        "path.relative(process.cwd(), path.join(path.dirname(__filename), 'a.ts'))",
        "fileURLToPath(new URL('./a.ts', import.meta.url))",
        "new URL('a.ts', import.meta.url).pathname",
        "process.env.GLOB ?? require('./package.json').main",
        "JSON.parse(fs.readFileSync('package.json', 'utf8')).main",
        "fs.readdirSync('.').filter((name) => name.length === 4 && fs.statSync(name).isFile())[0]",
        "(await import('./shared')).glob",
    ] {
        let config = format!(
            "vitest.config.ts: import fs from 'fs'; import * as path from 'node:path'
            import {{ fileURLToPath }} from 'url'
            export default async () => ({{ test: {{ include: [{pattern}] }} }})"
        );
        let manifest = r#"package.json: { "main": "a.ts" }"#;
        let found = at("", &[&config, manifest, "shared.ts: export const glob = 'a.ts'", "a.ts"]);
        assert_eq!(outline(&found), "a.ts", "{pattern}");
    }
}

#[test]
fn packages_can_share_a_config_that_is_above_them() {
    let found = at(
        "",
        &[
            "vitest.config.ts: export default { test: { include: ['src/*.ts'] } }",
            r#"a/package.json: { "scripts": { "test": "vitest -c ../vitest.config.ts" } }"#,
            r#"b/package.json: { "scripts": { "test": "vitest" } }"#,
            "a/src/a.ts",
            "b/src/b.ts",
            "c/src/c.ts",
        ],
    );
    assert_eq!(outline(&found), "a.ts b.ts");
}

#[test]
fn a_config_that_nothing_names_only_adds_files() {
    let config = "vitest.e2e.config.ts: export default { test: { include: ['e2e/*'] } }";
    assert_eq!(outline(&at("", &[config, "a.test.ts", "e2e/b.ts"])), "a.test.ts b.ts");
}
