use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Alias, Packages, Resolver, Settings, Target};
use crate::source::{Memory, Tree};

fn resolver(files: &[(&str, &str)]) -> Resolver {
    let files = files.iter().map(|&(path, text)| (Path::new("/p").join(path), text));
    let tree = Tree::new(Arc::new(Memory::from_iter(files)), &["/p".into()]);
    Resolver::new(Arc::new(Packages::new(tree)))
}

fn target(resolver: &Resolver, importer: &str, specifier: &str) -> Target {
    resolver.resolve(&Path::new("/p").join(importer), specifier)
}

/// The file that `specifier` names in `t/a.ts`, or nothing.
fn file(resolver: &Resolver, specifier: &str) -> String {
    let file = target(resolver, "t/a.ts", specifier).file;
    file.map_or(String::new(), |file| file.strip_prefix("/p").unwrap().display().to_string())
}

#[test]
fn paths_gain_extensions_and_indexes() {
    let resolver =
        resolver(&[("t/x.ts", ""), ("t/x/index.tsx", ""), ("t/y.js", ""), ("t/y.ts", "")]);
    let found = ["./x", "./x.js", "./x/", "../t/y.js", "/t/x"].map(|name| file(&resolver, name));
    assert_eq!(found, ["t/x.ts", "t/x.ts", "t/x/index.tsx", "t/y.js", "t/x.ts"]);
    assert!(target(&resolver, "t/a.ts", "./z").missing);
    assert_ne!(target(&resolver, "t/a.ts", "./x").key, target(&resolver, "t/a.ts", "./x?raw").key);
}

#[test]
fn packages_are_known_by_their_importer_and_builtins_by_name() {
    let resolver = resolver(&[
        ("a/package.json", "{}"),
        ("b/package.json", "{}"),
        ("a/node_modules/dep/index.js", ""),
    ]);
    let key = |importer, specifier| target(&resolver, importer, specifier).key;
    assert_eq!(key("a/x.ts", "fs"), key("b/x.ts", "node:fs"));
    assert_eq!(key("a/x.ts", "dep"), key("a/deep/x.ts", "dep"));
    assert_ne!(key("a/x.ts", "dep"), key("b/x.ts", "dep"));
    assert_eq!(target(&resolver, "a/x.ts", "dep").file, None);
}

#[test]
fn aliases_match_whole_names_or_patterns() {
    let aliases =
        vec![Alias::prefix("@", "/p/src"), Alias::pattern(r"/^~(\w+)\/x$/", "/p/$1/x").unwrap()];
    let settings = Settings { root: PathBuf::from("/p"), aliases, ..Settings::default() };
    let resolver = resolver(&[("src/x.ts", "")]).with(settings);
    let found = ["@/x", "~src/x", "@scope/x"].map(|name| file(&resolver, name));
    assert_eq!(found, ["src/x.ts", "src/x.ts", ""]);
    assert!(target(&resolver, "t/a.ts", "@/gone").missing);
}

#[test]
fn a_built_entry_is_read_from_source_but_is_not_the_source() {
    let mut files = vec![
        ("pnpm-workspace.yaml", "packages:\n  - 'libs/*' # all\n"),
        ("libs/l/package.json", r#"{ "name": "@s/l", "exports": { "./x": "./dist/esm/y.js" } }"#),
        ("libs/l/src/y.ts", ""),
    ];
    let unbuilt = resolver(&files);
    files.push(("libs/l/dist/esm/y.js", ""));
    let built = target(&resolver(&files), "t/a.ts", "@s/l/x");
    assert_eq!(file(&unbuilt, "@s/l/x"), "libs/l/src/y.ts");
    assert_eq!(built, target(&unbuilt, "t/a.ts", "@s/l/x"));
    assert_ne!(built.key, target(&unbuilt, "t/a.ts", "../libs/l/src/y").key);
}

#[test]
fn a_member_is_linked_only_if_the_range_fits() {
    let with = |range: &str| {
        let manifest =
            format!(r#"{{ "workspaces": ["l"], "dependencies": {{ "l": "{range}" }} }}"#);
        let member = r#"{ "name": "l", "version": "2.1.0" }"#;
        let files = [("package.json", &*manifest), ("l/package.json", member), ("l/index.ts", "")];
        file(&resolver(&files), "l")
    };
    assert_eq!(["^2.0.0", "workspace:*", "file:./l"].map(with), ["l/index.ts"; 3]);
    assert_eq!(["^1.0.0", "npm:other@2"].map(with), [""; 2]);
}

#[test]
fn a_tsconfig_may_extend_one_of_the_workspace() {
    let resolver = resolver(&[
        ("package.json", r##"{ "workspaces": ["base"], "imports": { "#x": "./src/x.js" } }"##),
        ("base/package.json", r#"{ "name": "@s/base" }"#),
        ("base/ts.json", r#"{ "compilerOptions": { "paths": { "~/*": ["../src/*"] } } }"#),
        ("tsconfig.json", r#"{ "extends": "@s/base/ts.json" }"#),
        ("src/x.ts", ""),
    ]);
    assert_eq!(["~/x", "#x"].map(|name| file(&resolver, name)), ["src/x.ts"; 2]);
}

#[test]
fn versions_come_from_ranges_and_catalogs() {
    let catalogs = "catalog:\n  vitest: ^3.2.0\ncatalogs:\n  next:\n    'vitest': \"5.0.0\"\n";
    let major = |range: &str| {
        let manifest = format!(r#"{{ "devDependencies": {{ "vitest": "{range}" }} }}"#);
        let resolver = resolver(&[("pnpm-workspace.yaml", catalogs), ("package.json", &manifest)]);
        resolver.packages().major(Path::new("/p/t"), "vitest")
    };
    let ranges = ["~2.1", "^3 || ^4.0.1", "catalog:", "catalog:next", "latest"];
    assert_eq!(ranges.map(major), [Some(2), Some(4), Some(3), Some(5), None]);
}
