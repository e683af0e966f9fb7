//! The functions of Node's `path`, `url` and `fs` that configs are written with.

use std::path::{Path, PathBuf};

use super::host::{ConfigEvaluator, Module, Native, unwrap, wrap};
use crate::eval::{Call, Value};
use crate::source::{EntryKind, join};

/// What `statSync` and `readdirSync` say about an entry.
#[derive(Clone, Copy)]
pub(super) struct Stat<'t> {
    pub name: &'t str,
    kind: EntryKind,
}

impl<'t> Stat<'t> {
    pub(super) fn answer(self, method: &str) -> Option<Value<'t>> {
        let asked = match method {
            "isFile" => EntryKind::File,
            "isDirectory" => EntryKind::Folder,
            "isSymbolicLink" => EntryKind::Link,
            _ => return None,
        };
        Some(Value::Bool(self.kind == asked))
    }
}

pub(super) fn call<'t>(
    ev: &mut ConfigEvaluator<'t>,
    module: Module,
    name: &str,
    call: &Call<'t>,
) -> Option<Value<'t>> {
    let cwd = ev.host.cwd.to_str()?;
    match module {
        Module::Process => Some(Value::String(cwd)),
        Module::Loader => Some(ev.plain_global("require", call.at)),
        Module::Path => {
            let parts: Option<Vec<_>> =
                call.arguments.iter().map(|&part| ev.force(part).as_str()).collect();
            Some(ev.string(&path(name, &parts?, cwd)?))
        }
        Module::Url => {
            let first = location(ev, call.argument(0))?;
            let path = match (name, call.arguments.len()) {
                ("fileURLToPath", _) => return Some(Value::String(first)),
                ("URL", 2) => {
                    let (folder, _) = location(ev, call.argument(1))?.rsplit_once('/')?;
                    let is_folder = matches!(first.rsplit('/').next(), Some("" | "." | ".."));
                    resolve(&["/", folder, first]) + if is_folder { "/" } else { "" }
                }
                ("URL", _) => first.to_owned(),
                _ => resolve(&[cwd, first]),
            };
            let url = Native::Url(ev.string(&path).as_str()?);
            Some(wrap(ev, url, call.at))
        }
        Module::Fs => {
            let path = join(ev.host.cwd, location(ev, call.argument(0))?);
            file_system(ev, name, path, call)
        }
        Module::Vite | Module::Runner | Module::TsconfigPaths => None,
    }
}

/// The path of a project file. A package keeps its specifier, which names it just as well.
pub(super) fn require_resolve<'t>(
    ev: &mut ConfigEvaluator<'t>,
    call: &Call<'t>,
) -> Option<Value<'t>> {
    let specifier = ev.force(call.argument(0)).as_str()?;
    let file = ev.host.context.resolver.resolve(&call.at.tree.path, specifier).file;
    Some(ev.string(file.as_deref().and_then(Path::to_str).unwrap_or(specifier)))
}

/// The path that a string or a `file:` URL gives.
fn location<'t>(ev: &mut ConfigEvaluator<'t>, value: Value<'t>) -> Option<&'t str> {
    let value = ev.force(value);
    if let Some(Native::Url(path)) = unwrap(ev, value) {
        return Some(path);
    }
    let text = value.as_str()?;
    text.strip_prefix("file://").or((!text.contains("://")).then_some(text))
}

/// Only the project's own files can be seen, so the answers are the same on every machine.
fn file_system<'t>(
    ev: &mut ConfigEvaluator<'t>,
    name: &str,
    path: PathBuf,
    call: &Call<'t>,
) -> Option<Value<'t>> {
    let tree = ev.host.context.tree();
    let real = tree.real(&path)?;
    if real.strip_prefix(tree.anchor()).ok()?.iter().any(|name| name == "node_modules") {
        return None;
    }
    let stat = |ev: &mut ConfigEvaluator<'t>, name, kind| {
        wrap(ev, Native::Stat(Stat { name, kind }), call.at)
    };
    Some(match name {
        "existsSync" => Value::Bool(tree.kind(&path).is_some()),
        "statSync" => stat(ev, "", tree.kind(&path)?),
        "lstatSync" => stat(ev, "", tree.entry(&path)?),
        "readFileSync" if tree.is_file(&path) => ev.string(&tree.source().text(&path).ok()?),
        "readdirSync" if tree.is_folder(&path) => {
            let mut is_on = |option| match call.argument(1) {
                options @ Value::Object(_) => {
                    ev.member(options, option, call.at) == Value::Bool(true)
                }
                _ => false,
            };
            let (with_types, false) = (is_on("withFileTypes"), is_on("recursive")) else {
                return None;
            };
            let mut entries = Vec::new();
            for entry in
                tree.list(&path).entries.iter().filter(|entry| entry.name != "node_modules")
            {
                let name = ev.string(&entry.name.to_string_lossy());
                entries.push(if with_types { stat(ev, name.as_str()?, entry.kind) } else { name });
            }
            ev.array(entries, call.at)
        }
        _ => return None,
    })
}

fn path(function: &str, arguments: &[&str], cwd: &str) -> Option<String> {
    let split = |path: &str| {
        let path = path.trim_end_matches(std::path::is_separator);
        let (folder, name) = path.rsplit_once(std::path::is_separator).unwrap_or((".", path));
        (if folder.is_empty() { "/" } else { folder }.to_owned(), name.to_owned())
    };
    Some(match (function, arguments) {
        ("resolve", _) => resolve(&[&[cwd], arguments].concat()),
        ("join" | "normalize", _) => normalize(arguments),
        ("dirname", [path]) => split(path).0,
        ("basename", [path]) => split(path).1,
        ("basename", [path, end]) => {
            let name = split(path).1;
            name.strip_suffix(end).unwrap_or(&name).to_owned()
        }
        ("extname", [path]) => {
            Path::new(path).extension().map_or(String::new(), |end| format!(".{}", end.display()))
        }
        ("relative", [from, to]) => {
            let [from, to] = [from, to].map(|path| join(Path::new(cwd), path));
            let (up, rest) = from
                .ancestors()
                .enumerate()
                .find_map(|(up, shared)| Some((up, to.strip_prefix(shared).ok()?)))?;
            let names =
                std::iter::repeat_n(Some(".."), up).chain(rest.iter().map(|name| name.to_str()));
            names.collect::<Option<Vec<_>>>()?.join("/")
        }
        _ => return None,
    })
}

fn resolve(parts: &[&str]) -> String {
    parts.iter().fold(PathBuf::new(), |path, part| join(&path, part)).to_string_lossy().into_owned()
}

/// `path.join`, which keeps a leading `..` and a final slash.
fn normalize(parts: &[&str]) -> String {
    let whole = parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    let mut names = Vec::new();
    for name in whole.split(std::path::is_separator) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    let slash = |has| if has { "/" } else { "" };
    match (slash(whole.starts_with('/')), names.is_empty()) {
        ("", true) => ".".to_owned(),
        (start, is_root) => {
            [start, &names.join("/"), slash(whole.ends_with('/') && !is_root)].concat()
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_come_out_as_in_node() {
        let cases: [(&str, &[&str], &str); 8] = [
            ("join", &["a", "../..", "/b/"], "../b/"),
            ("join", &["", "."], "."),
            ("resolve", &["a", "../b/"], "/cwd/b"),
            ("resolve", &["a", "/b", "c"], "/b/c"),
            ("relative", &["/a/b", "/a/c/d"], "../c/d"),
            ("dirname", &["/a/"], "/"),
            ("basename", &["a/b.ts", ".ts"], "b"),
            ("extname", &["a.b/.c"], ""),
        ];
        for (function, arguments, expected) in cases {
            assert_eq!(super::path(function, arguments, "/cwd").as_deref(), Some(expected));
        }
    }
}
