//! The project's `package.json` files, and the workspaces that tie them together.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::glob::Globs;
use crate::memo::Memo;
use crate::source::{Tree, join};

const DEPENDENCY_FIELDS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

pub(crate) struct Packages {
    tree: Tree,
    packages: Memo<OsString, Option<Arc<Package>>>,
    nearest: Memo<OsString, Option<Arc<Package>>>,
    workspaces: Memo<OsString, Option<Arc<Workspace>>>,
}

pub(crate) struct Package {
    pub folder: PathBuf,
    text: String,
    json: OnceLock<Value>,
}

struct Workspace {
    folder: PathBuf,
    patterns: Vec<String>,
    /// What `pnpm-workspace.yaml` holds, if pnpm manages it.
    pnpm: Option<Value>,
    members: OnceLock<FxHashMap<String, Arc<Package>>>,
}

impl Package {
    /// `Null` if the manifest does not parse.
    pub(crate) fn json(&self) -> &Value {
        self.json.get_or_init(|| serde_json::from_str(&self.text).unwrap_or_default())
    }

    /// Whether the manifest's text holds `word`, which is much cheaper to ask than to parse it.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    pub(crate) fn dependency(&self, name: &str) -> Option<&str> {
        DEPENDENCY_FIELDS.iter().find_map(|field| self.json()[field][name].as_str())
    }
}

impl Packages {
    pub(crate) fn new(tree: Tree) -> Packages {
        Packages {
            tree,
            packages: Memo::default(),
            nearest: Memo::default(),
            workspaces: Memo::default(),
        }
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn at(&self, folder: &Path) -> Option<Arc<Package>> {
        self.packages.get(folder.as_os_str(), || {
            let text = self.text(folder, "package.json")?;
            Some(Arc::new(Package { folder: folder.to_owned(), text, json: OnceLock::new() }))
        })
    }

    /// The packages at and above `folder`, nearest first.
    pub(crate) fn around<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = Arc<Package>> {
        self.tree.ancestors(folder).filter_map(|folder| self.at(folder))
    }

    pub(crate) fn nearest(&self, folder: &Path) -> Option<Arc<Package>> {
        self.nearest.get(folder.as_os_str(), || {
            self.at(folder).or_else(|| self.nearest(self.tree.ancestors(folder).nth(1)?))
        })
    }

    /// The nearest package that depends on `name`.
    pub(crate) fn declared(&self, folder: &Path, name: &str) -> Option<Arc<Package>> {
        self.around(folder).find(|package| package.dependency(name).is_some())
    }

    /// The major version of `name` that code in `folder` asks for.
    pub(crate) fn major(&self, folder: &Path, name: &str) -> Option<u32> {
        let package = self.declared(folder, name)?;
        let range = package.dependency(name)?;
        let Some(catalog) = range.strip_prefix("catalog:") else { return major(range) };
        let path = match catalog {
            "" | "default" => vec!["catalog", name],
            named => vec!["catalogs", named, name],
        };
        let workspace = self.workspace(folder)?;
        let look_up = |json: &Value| match path.iter().fold(json, |json, key| &json[key]) {
            Value::String(range) => major(range),
            number => major(&number.as_number()?.to_string()),
        };
        if let Some(settings) = &workspace.pnpm {
            return look_up(settings);
        }
        let root = self.at(&workspace.folder)?;
        look_up(root.json()).or_else(|| look_up(&root.json()["workspaces"]))
    }

    /// The package of the project that `name` means in `folder`.
    pub(crate) fn linked(&self, folder: &Path, name: &str) -> Option<Arc<Package>> {
        let own = self.nearest(folder);
        let is_self = |own: &Arc<Package>| own.json()["name"] == name;
        if let Some(own) = own.filter(is_self).filter(|own| !own.json()["exports"].is_null()) {
            return Some(own);
        }
        let declarer = self.declared(folder, name);
        let range = declarer.as_ref().and_then(|package| package.dependency(name));
        if let Some(("link" | "file" | "portal", path)) =
            range.and_then(|range| range.split_once(':'))
        {
            return self.at(&join(&declarer.as_ref()?.folder, path));
        }
        let workspace = self.workspace(folder)?;
        let member = || self.members(&workspace).get(name).cloned();
        match range {
            None | Some("*") => member(),
            Some(range) if range.starts_with("workspace:") => member(),
            // pnpm takes a plain range from the registry. The others link a member that fits it.
            Some(range) if workspace.pnpm.is_some() || range.contains(':') => None,
            Some(range) => member()
                .filter(|member| member.json()["version"].as_str().and_then(major) == major(range)),
        }
    }

    fn workspace(&self, folder: &Path) -> Option<Arc<Workspace>> {
        self.tree.ancestors(folder).find_map(|folder| {
            self.workspaces.get(folder.as_os_str(), || self.read_workspace(folder).map(Arc::new))
        })
    }

    fn read_workspace(&self, folder: &Path) -> Option<Workspace> {
        let pnpm = self.text(folder, "pnpm-workspace.yaml");
        let pnpm = pnpm.map(|text| serde_saphyr::from_str::<Value>(&text).unwrap_or_default());
        let texts = |list: &Value| -> Option<Vec<_>> {
            Some(list.as_array()?.iter().filter_map(Value::as_str).map(String::from).collect())
        };
        let patterns = match &pnpm {
            Some(settings) => texts(&settings["packages"]).unwrap_or_default(),
            None => {
                let package = self.at(folder)?;
                let field = &package.json()["workspaces"];
                texts(field).or_else(|| texts(&field["packages"]))?
            }
        };
        Some(Workspace { folder: folder.to_owned(), patterns, pnpm, members: OnceLock::new() })
    }

    fn members<'a>(&self, workspace: &'a Workspace) -> &'a FxHashMap<String, Arc<Package>> {
        workspace.members.get_or_init(|| {
            let mut folders = Globs::new(&workspace.folder, &workspace.patterns).expand(&self.tree);
            folders.retain(|folder| self.tree.is_folder(folder));
            folders.push(workspace.folder.clone());
            let packages = folders.iter().rev().filter_map(|folder| self.at(folder));
            let named = |package: Arc<Package>| {
                let name = package.json()["name"].as_str()?.to_owned();
                Some((name, package))
            };
            packages.filter_map(named).collect()
        })
    }

    fn text(&self, folder: &Path, name: &str) -> Option<String> {
        self.tree.list(folder).kind(name)?;
        self.tree.source().text(&folder.join(name)).ok()
    }
}

/// Splits `@scope/name/sub` into the package's name and the rest.
pub(super) fn split_specifier(specifier: &str) -> (&str, &str) {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes_in_name) {
        Some((at, _)) => (&specifier[..at], &specifier[at + 1..]),
        None => (specifier, ""),
    }
}

/// The highest major version that a range names: 4 for `^3.2 || ^4`.
fn major(range: &str) -> Option<u32> {
    let newest = range.rsplit(['|', '@']).next()?;
    newest.trim_start_matches([' ', '^', '~', '>', '=', 'v']).split(['.', ' ']).next()?.parse().ok()
}
