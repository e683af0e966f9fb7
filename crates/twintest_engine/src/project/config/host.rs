//! What a config file finds around it: Node's globals and modules, and the runners' helpers.

use std::path::Path;
use std::sync::Arc;

use super::node::{self, Stat};
use super::{copy, merge, object};
use crate::eval::{Call, Data, Evaluator, Host, Value};
use crate::key::Key;
use crate::project::{Context, vitest};
use crate::resolve::Target;
use crate::source::folder_of;
use crate::syntax::Node;

pub(super) type ConfigEvaluator<'t> = Evaluator<'t, ConfigHost<'t>>;

pub(super) struct ConfigHost<'t> {
    pub context: &'t Context<'t>,
    /// The folder that the runner is started in.
    pub cwd: &'t Path,
    natives: Vec<Native<'t>>,
    env: Option<Value<'t>>,
}

#[derive(Clone)]
pub(super) enum Native<'t> {
    Module(Module),
    Function(Module, &'t str),
    /// `import.meta` of this file.
    Meta(&'t Path),
    /// A `file:` URL, as its path.
    Url(&'t str),
    Stat(Stat<'t>),
    /// A part of a config that has been copied out, and that code has no use for.
    Opaque(Data),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Module {
    Fs,
    Loader,
    Path,
    Process,
    Url,
    Vite,
    /// That of another runner.
    Runner,
    TsconfigPaths,
}

impl Module {
    fn named(specifier: &str) -> Option<Module> {
        Some(match specifier.strip_prefix("node:").unwrap_or(specifier) {
            "fs" => Module::Fs,
            "module" => Module::Loader,
            "path" | "path/posix" | "pathe" => Module::Path,
            "process" => Module::Process,
            "url" => Module::Url,
            "vite" | "vite-plus" | "vitest/config" => Module::Vite,
            "@playwright/test" | "playwright/test" | "jest" => Module::Runner,
            "vite-tsconfig-paths" => Module::TsconfigPaths,
            _ => return None,
        })
    }

    fn functions(self) -> &'static [&'static str] {
        match self {
            Module::Fs => &["existsSync", "lstatSync", "readFileSync", "readdirSync", "statSync"],
            Module::Loader => &["createRequire"],
            Module::Path => {
                &["basename", "dirname", "extname", "join", "normalize", "relative", "resolve"]
            }
            Module::Process => &["cwd"],
            Module::Url => &["URL", "fileURLToPath", "pathToFileURL"],
            Module::Vite => &[
                "defineConfig",
                "defineProject",
                "defineWorkspace",
                "mergeConfig",
                "normalizePath",
            ],
            Module::Runner => &["defineConfig"],
            Module::TsconfigPaths => &[],
        }
    }
}

impl<'t> ConfigHost<'t> {
    pub(super) fn new(context: &'t Context<'t>, cwd: &'t Path) -> ConfigHost<'t> {
        ConfigHost { context, cwd, natives: Vec::new(), env: None }
    }
}

pub(super) fn wrap<'t>(
    ev: &mut ConfigEvaluator<'t>,
    native: Native<'t>,
    at: Node<'t>,
) -> Value<'t> {
    let id = ev.host.natives.len() as u32;
    ev.host.natives.push(native);
    ev.native(id, Key(id.into()), at)
}

pub(super) fn unwrap<'t>(ev: &ConfigEvaluator<'t>, value: Value<'t>) -> Option<Native<'t>> {
    Some(ev.host.natives[ev.heap.native(value)? as usize].clone())
}

impl<'t> Host<'t> for ConfigHost<'t> {
    fn resolve(&self, importer: &Path, specifier: &str) -> Target {
        self.context.resolver.resolve(importer, specifier)
    }

    /// Most imports of a config are plugins, which are never needed.
    fn follows(&self, _: &crate::syntax::Modules, _file: &Arc<Path>) -> bool {
        false
    }

    fn import(
        ev: &mut ConfigEvaluator<'t>,
        specifier: &'t str,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        export(ev, Module::named(specifier)?, name, at)
    }

    fn global(ev: &mut ConfigEvaluator<'t>, name: &'t str, at: Node<'t>) -> Option<Value<'t>> {
        let file = &*at.tree.path;
        match name {
            "process" => Some(wrap(ev, Native::Module(Module::Process), at)),
            "URL" => export(ev, Module::Url, name, at),
            "import.meta" => Some(wrap(ev, Native::Meta(file), at)),
            "__filename" => Some(ev.string(file.to_str()?)),
            "__dirname" => Some(ev.string(folder_of(file).to_str()?)),
            _ => None,
        }
    }

    fn member(
        ev: &mut ConfigEvaluator<'t>,
        object: Value<'t>,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        Some(match (unwrap(ev, object)?, name) {
            (Native::Module(module), _) => export(ev, module, name, at)?,
            (Native::Meta(file), "filename") => ev.string(file.to_str()?),
            (Native::Meta(file), "dirname") => ev.string(folder_of(file).to_str()?),
            (Native::Meta(file), "url") => ev.string(&format!("file://{}", file.to_str()?)),
            (Native::Url(path), "href") => ev.string(&format!("file://{path}")),
            (Native::Url(path), "pathname") => Value::String(path),
            (Native::Stat(stat), "name") => Value::String(stat.name),
            _ => return None,
        })
    }

    fn call(ev: &mut ConfigEvaluator<'t>, call: &Call<'t>) -> Option<Value<'t>> {
        if let Some((receiver, method)) = ev.heap.method(call.callee) {
            return match (unwrap(ev, receiver), ev.heap.global_name(receiver), method) {
                (Some(Native::Stat(stat)), ..) => stat.answer(method),
                (_, Some("require"), "resolve") => node::require_resolve(ev, call),
                (_, Some("JSON"), "parse") if call.arguments.len() == 1 => {
                    let json = serde_json::from_str(ev.force(call.argument(0)).as_str()?).ok()?;
                    Some(copy::value(ev, Data::from_json(&json), call.at))
                }
                _ => None,
            };
        }
        match unwrap(ev, call.callee)? {
            Native::Function(Module::Vite, "mergeConfig") => {
                let [base, over] =
                    [0, 1].map(|index| copy::config(ev, call.argument(index), call.at));
                Some(copy::value(ev, merge(base, over), call.at))
            }
            Native::Function(Module::Runner, _) if call.arguments.len() > 1 => {
                let configs: Vec<_> =
                    call.arguments.iter().map(|&it| copy::config(ev, it, call.at)).collect();
                Some(copy::value(ev, configs.into_iter().reduce(merge)?, call.at))
            }
            Native::Function(Module::Vite | Module::Runner, _) => Some(call.argument(0)),
            Native::Function(module, name) => node::call(ev, module, name, call),
            Native::Module(Module::TsconfigPaths) => {
                // What it does depends on the tsconfigs around the config.
                let plugin = [
                    ("name", Data::String("vite-tsconfig-paths".into())),
                    ("resolveId", Data::Unknown),
                ];
                Some(copy::value(ev, object(plugin), call.at))
            }
            _ => None,
        }
    }
}

fn export<'t>(
    ev: &mut ConfigEvaluator<'t>,
    module: Module,
    name: &'t str,
    at: Node<'t>,
) -> Option<Value<'t>> {
    Some(match (module, name) {
        (_, "*" | "default") | (Module::Path, "posix") => wrap(ev, Native::Module(module), at),
        _ if module.functions().contains(&name) => wrap(ev, Native::Function(module, name), at),
        (Module::Path, "sep") => Value::String("/"),
        (Module::Process, "env") => {
            let env = ev.host.env.unwrap_or_else(|| ev.record([], at));
            *ev.host.env.insert(env)
        }
        (Module::Vite, _) => {
            let data = vitest::constant(name, vitest::major(ev.host.context, ev.host.cwd))?;
            copy::value(ev, data, at)
        }
        _ => return None,
    })
}
