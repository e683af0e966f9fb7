//! Turns a specifier into the module that it names.
//!
//! Invariant: nothing here looks into `node_modules`, and build output never decides an identity,
//! so installing or building a project changes no finding.

mod alias;
mod package;
#[cfg(test)]
mod tests;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{ResolveContext, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};

pub(crate) use alias::Alias;
pub(crate) use package::{Package, Packages};
use view::View;

use crate::key::Key;
use crate::memo::Memo;
use crate::source::{EntryKind, Tree, folder_bytes, folder_of, join};

/// Tried in Vite's order.
const EXTENSIONS: [&str; 9] =
    [".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json", ".cjs", ".cts"];
/// What TypeScript compiles to each extension.
const COMPILED_FROM: [(&str, &[&str]); 4] =
    [(".js", &[".ts", ".tsx"]), (".jsx", &[".tsx"]), (".mjs", &[".mts"]), (".cjs", &[".cts"])];
const CONDITIONS: [&str; 4] = ["node", "import", "module", "development"];
const OUTPUT_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "es"];

/// What a specifier names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    /// The file with any `?query`, or else the specifier and the package that imports it.
    pub key: Key,
    /// Project source that may be opened.
    pub file: Option<Arc<Path>>,
    /// A relative or aliased specifier that leads nowhere.
    pub missing: bool,
}

/// What a runner's config says about resolving.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// Where `/src/x` is looked for.
    pub root: PathBuf,
    pub aliases: Vec<Alias>,
    pub conditions: Vec<String>,
    /// The `paths` of a tsconfig are known to apply, so they win even over a package's name.
    pub tsconfig_paths: bool,
}

pub(crate) struct Resolver {
    packages: Arc<Packages>,
    /// Reads `exports`, `imports`, `main` and tsconfigs.
    node: ResolverGeneric<View>,
    settings: Settings,
    /// By the importer's folder and the specifier.
    targets: Memo<Key, Lookup<Target>>,
    /// By the importer's package and a bare name.
    by_name: Memo<Key, (Target, bool)>,
}

/// The answer depends on the importer's tsconfig, which two files of a folder need not share.
#[derive(Clone, Copy, Debug)]
struct NeedsTsconfig;

type Lookup<T> = Result<T, NeedsTsconfig>;

impl Resolver {
    pub(crate) fn new(packages: Arc<Packages>) -> Resolver {
        let node = ResolverGeneric::new_with_file_system(View::of(&packages), node_options(&[]));
        let settings = Settings { root: packages.tree().anchor().into(), ..Settings::default() };
        Resolver { packages, node, settings, targets: Memo::default(), by_name: Memo::default() }
    }

    /// A resolver that shares what this one has read.
    pub(crate) fn with(&self, settings: Settings) -> Resolver {
        let node = self.node.clone_with_options(node_options(&settings.conditions));
        Resolver {
            packages: Arc::clone(&self.packages),
            node,
            settings,
            targets: Memo::default(),
            by_name: Memo::default(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.settings.root
    }

    pub(crate) fn packages(&self) -> &Packages {
        &self.packages
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.packages.tree()
    }

    pub(crate) fn resolve(&self, importer: &Path, specifier: &str) -> Target {
        let key = Key::of(folder_bytes(importer)).then(specifier);
        let look_up = |owner: Lookup<Option<&TsConfig>>| {
            let folder = folder_of(importer);
            let (name, query) = specifier.split_at(specifier.find('?').unwrap_or(specifier.len()));
            let target = self.aliased(folder, name, owner)?;
            // With `?raw` and its kin, the file is not loaded as the module that it is written as.
            Ok(match query {
                "" => target,
                _ => Target { key: target.key.then(query), file: None, ..target },
            })
        };
        // Finding the tsconfig of a file is costly, and few specifiers depend on it.
        self.targets.get(&key, || look_up(Err(NeedsTsconfig))).unwrap_or_else(|NeedsTsconfig| {
            let tsconfig = self.tsconfig(importer);
            let key = key.then(tsconfig.as_ref().map_or(Key::default(), |it| place(it.path())));
            self.targets.get(&key, || look_up(Ok(tsconfig.as_deref()))).expect("it has been given")
        })
    }

    /// A module that a config names: a path from the root, with or without `./`, or else a package.
    pub(crate) fn resolve_setting(&self, name: &str) -> Target {
        let importer = self.root().join("config.ts");
        let file = self.resolve(&importer, &join(self.root(), name).to_string_lossy());
        if file.missing { self.resolve(&importer, name) } else { file }
    }

    /// The tsconfig that `file` belongs to.
    pub(crate) fn tsconfig(&self, file: &Path) -> Option<Arc<TsConfig>> {
        self.node.find_tsconfig(file).ok().flatten()
    }

    fn aliased(
        &self,
        folder: &Path,
        name: &str,
        tsconfig: Lookup<Option<&TsConfig>>,
    ) -> Lookup<Target> {
        let Some(replaced) = self.settings.aliases.iter().find_map(|alias| alias.apply(name))
        else {
            return self.plain(folder, name, tsconfig);
        };
        let target = self.plain(folder, &replaced, tsconfig)?;
        let from_root =
            target.file.is_none().then(|| self.probe(&join(&self.settings.root, &replaced)));
        Ok(from_root.flatten().map_or(target, |file| self.found(&file)))
    }

    fn plain(
        &self,
        folder: &Path,
        name: &str,
        tsconfig: Lookup<Option<&TsConfig>>,
    ) -> Lookup<Target> {
        if is_path(name) {
            return Ok(self.path(folder, name));
        }
        let builtin = name.strip_prefix("node:");
        if builtin.is_some() || nodejs_built_in_modules::is_nodejs_builtin_module(name) {
            return Ok(external(Key::of("node:").then(builtin.unwrap_or(name))));
        }
        let home = self.packages.nearest(folder);
        let home = home.as_ref().map_or(folder, |package| &package.folder);
        let (target, is_declared) =
            self.by_name.get(&place(home).then(name), || self.package(home, name));
        // A plugin that we cannot see may apply the paths, so they are tried when nothing else fits.
        if is_declared && !self.settings.tsconfig_paths {
            return Ok(target);
        }
        let paths = tsconfig?.map_or(Vec::new(), |it| it.resolve_path_alias_or_base_url(name));
        let file = paths.iter().find_map(|path| self.probe(&join(folder, path)));
        Ok(file.map_or(target, |file| self.found(&file)))
    }

    /// What a bare name means in the package at `home`, and whether a manifest vouches for that.
    fn package(&self, home: &Path, name: &str) -> (Target, bool) {
        let (package_name, subpath) = package::split_specifier(name);
        let own = self.packages.at(home);
        let local = if name.starts_with('#') {
            own.clone()
        } else {
            self.packages.linked(home, package_name)
        };
        if let Some(package) = local {
            let target = self.in_package(&package, home, name, subpath);
            let is_declared = target.file.is_some() || !name.starts_with('#');
            return (target, is_declared);
        }
        let importer = own.map_or(Key::default(), |_| self.tree().key(home));
        (
            external(Key::of(name).then(importer)),
            self.packages.declared(home, package_name).is_some(),
        )
    }

    fn path(&self, folder: &Path, name: &str) -> Target {
        let path = join(folder, name);
        if self.tree().is_installed(&path) {
            return external(self.tree().key(&path));
        }
        let wants_folder = name.ends_with(['/', '.']);
        let file = if wants_folder { self.probe_folder(&path) } else { self.probe(&path) };
        let from_root = || self.probe(&join(&self.settings.root, name.strip_prefix('/')?));
        match file.or_else(from_root) {
            Some(file) => self.found(&file),
            None => Target { key: self.tree().key(&path), file: None, missing: true },
        }
    }

    /// An entry of a package whose source is in the project.
    fn in_package(&self, package: &Package, from: &Path, name: &str, subpath: &str) -> Target {
        let is_output = |file: &Path| source_of(&package.folder, file).is_some();
        let has_source = self.tree().is_folder(&package.folder.join("src"));
        let entry = self.node.resolve(from, name).ok();
        let entry = entry.and_then(|entry| view::locate(&self.packages, entry.path()));
        if let Some(file) = entry.as_ref().filter(|file| !(has_source && is_output(file))) {
            return self.found(file);
        }
        // The entry is build output, which may not exist. Its source stands in for reading, but
        // not for identity: a test of the build is not a test of the source.
        let mut tried = ResolveContext::default();
        _ = self.node.resolve_with_context(from, name, None, &mut tried);
        let tried = tried.missing_dependencies.iter();
        let mut outputs: Vec<_> = tried.filter_map(|at| view::locate(&self.packages, at)).collect();
        outputs.sort();
        let sources = entry.iter().chain(&outputs).filter_map(|at| source_of(&package.folder, at));
        let guess = (!name.starts_with('#')).then(|| join(&package.folder.join("src"), subpath));
        let file = sources.chain(guess).find_map(|source| self.probe(&source));
        let key = self.tree().key(&package.folder).then(name);
        Target { key, file: file.map(Arc::from), missing: false }
    }

    fn found(&self, file: &Path) -> Target {
        let real = self.tree().real(file);
        let file = real.as_deref().unwrap_or(file);
        let is_installed = self.tree().is_installed(file);
        Target {
            key: self.tree().key(file),
            file: (!is_installed).then(|| file.into()),
            missing: false,
        }
    }

    /// The file that `path` stands for, once an extension or an index is added.
    fn probe(&self, path: &Path) -> Option<PathBuf> {
        if self.tree().is_installed(path) {
            return None;
        }
        self.probe_file(path).or_else(|| self.probe_folder(path))
    }

    fn probe_file(&self, path: &Path) -> Option<PathBuf> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
        let listing = self.tree().list(folder);
        let sources = COMPILED_FROM.iter().flat_map(|(output, sources)| {
            sources.iter().filter_map(move |source| Some([name.strip_suffix(output)?, source]))
        });
        let extended = EXTENSIONS.iter().map(|extension| [name, extension]);
        [[name, ""]].into_iter().chain(sources).chain(extended).find_map(|parts| {
            let name = parts.concat();
            match listing.kind(&name)? {
                EntryKind::File => Some(folder.join(name)),
                _ => Some(folder.join(name)).filter(|path| self.tree().is_file(path)),
            }
        })
    }

    fn probe_folder(&self, folder: &Path) -> Option<PathBuf> {
        if !self.tree().is_folder(folder) {
            return None;
        }
        let main = self.packages.at(folder).and_then(|_| self.node.resolve(folder, "./").ok());
        main.map(|main| main.into_path_buf()).or_else(|| self.probe_file(&folder.join("index")))
    }
}

fn place(path: &Path) -> Key {
    Key::of(path.as_os_str().as_encoded_bytes())
}

fn external(key: Key) -> Target {
    Target { key, file: None, missing: false }
}

fn is_path(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | "..")) || Path::new(specifier).has_root()
}

/// Where the source of `output` would be, without its extension: `dist/esm/a.js` gives `src/a`.
fn source_of(package: &Path, output: &Path) -> Option<PathBuf> {
    let mut names = output.strip_prefix(package).ok()?.iter().peekable();
    let is_output = |name: &&std::ffi::OsStr| OUTPUT_FOLDERS.iter().any(|folder| name == folder);
    names.next_if(is_output)?;
    while names.next_if(|name| is_output(name) || *name == "src").is_some() {}
    let inside: PathBuf = names.collect();
    let is_script =
        inside.extension().is_some_and(|end| end == "js" || end == "mjs" || end == "cjs");
    is_script.then(|| package.join("src").join(inside.with_extension("")))
}

fn node_options(conditions: &[String]) -> ResolveOptions {
    let strings = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
    let alias = |&(output, sources): &(&str, &[&str])| {
        (output.to_owned(), [strings(&[output]), strings(sources)].concat())
    };
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: [&strings(&CONDITIONS), conditions].concat(),
        extensions: strings(&EXTENSIONS),
        extension_alias: COMPILED_FROM.iter().map(alias).collect(),
        main_fields: strings(&["module", "main"]),
        symlinks: false,
        node_path: false,
        ..ResolveOptions::default()
    }
}
