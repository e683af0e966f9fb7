//! A runner's config file as plain data.

mod copy;
mod host;
mod node;
mod reader;

use std::path::Path;

pub(super) use reader::Reader;

use self::host::ConfigHost;
use super::Context;
use crate::eval::{Data, EffectKind, Evaluator};
use crate::reason::Reason;
use crate::summary::Exclusion;

/// The key that marks an object with further entries that are not known.
const UNKNOWN_REST: &str = "...";

/// What a config file holds, whether it is code, JSON or YAML.
pub(super) fn load(context: &Context, file: &Path, cwd: &Path) -> Result<Data, Exclusion> {
    let failure = |detail: String| Exclusion::new(Reason::UnreadableConfig, detail);
    let text = || context.tree().source().text(file).map_err(|error| failure(error.to_string()));
    match file.extension().and_then(|ending| ending.to_str()) {
        Some("jsonc") => {
            let text = text()?;
            let json = json_strip_comments::StripComments::new(text.as_bytes());
            serde_json::from_reader(json)
                .map(|json| Data::from_json(&json))
                .map_err(|error| failure(error.to_string()))
        }
        Some("yaml" | "yml") => serde_saphyr::from_str(&text()?)
            .map(|json| Data::from_json(&json))
            .map_err(|error| failure(error.without_snippet().to_string())),
        _ => evaluate(context, file, cwd),
    }
}

/// What `file` exports when the runner is started in `cwd`, or why that is not known.
pub(super) fn evaluate(context: &Context, file: &Path, cwd: &Path) -> Result<Data, Exclusion> {
    let reason = Reason::UnreadableConfig;
    let tree =
        context.modules.get(&file.into()).map_err(|cause| Exclusion { reason, ..cause.clone() })?;
    let strings = oxc_allocator::Allocator::default();
    let mut ev = Evaluator::new(ConfigHost::new(context, cwd), context.modules, &strings);
    ev.run(tree);
    let failure = |detail: &str| Exclusion::new(reason, detail);
    if ev.effects.iter().any(|effect| matches!(effect.kind, EffectKind::GaveUp(_))) {
        return Err(failure("working it out took more steps than the budget allows"));
    }
    let exported = ev.export(tree, "default").ok_or_else(|| failure("it has no default export"))?;
    Ok(copy::config(&mut ev, exported, tree.root()))
}

/// Merges two configs as Vite's `mergeConfig` does: objects deeply, and arrays end to end.
pub(super) fn merge(base: Data, over: Data) -> Data {
    match (base, over) {
        (base, Data::Undefined | Data::Null) => base,
        (Data::Undefined | Data::Null, over) => over,
        (Data::Object(mut entries), Data::Object(others)) => {
            for (key, value) in others {
                match entries.iter_mut().find(|(known, _)| *known == key) {
                    // The first alias that matches is used, so the overriding ones go first.
                    Some((_, slot)) if &*key == "alias" => *slot = merge_aliases(slot, &value),
                    Some((_, slot)) => *slot = merge(std::mem::replace(slot, Data::Null), value),
                    None => entries.push((key, value)),
                }
            }
            Data::Object(entries)
        }
        (base @ Data::Array(_), over) | (base, over @ Data::Array(_)) => {
            Data::Array([items(&base), items(&over)].concat())
        }
        // What the unknown side holds is lost, which an entry of its own records.
        (Data::Unknown, Data::Object(mut entries)) | (Data::Object(mut entries), Data::Unknown) => {
            entries.push((UNKNOWN_REST.into(), Data::Unknown));
            Data::Object(entries)
        }
        (_, over) => over,
    }
}

fn merge_aliases(base: &Data, over: &Data) -> Data {
    match (base, over) {
        (Data::Object(_), Data::Object(_)) => merge(base.clone(), over.clone()),
        _ => Data::Array([alias_list(over), alias_list(base)].concat()),
    }
}

/// Aliases in either of Vite's forms, as a list of `{ find, replacement }`.
pub(super) fn alias_list(aliases: &Data) -> Vec<Data> {
    let Data::Object(entries) = aliases else { return items(aliases).to_vec() };
    let entry = |(find, replacement): &(std::sync::Arc<str>, Data)| {
        object([("find", Data::String(find.clone())), ("replacement", replacement.clone())])
    };
    entries.iter().map(entry).collect()
}

pub(super) fn object<const N: usize>(entries: [(&str, Data); N]) -> Data {
    Data::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// The value at a dotted path. Whatever is inside an unknown is unknown.
pub(super) fn get<'a>(data: &'a Data, path: &str) -> &'a Data {
    path.split('.').fold(data, |data, name| match data {
        Data::Object(entries) => entries
            .iter()
            .find(|(key, _)| &**key == name)
            .map_or(&Data::Undefined, |(_, value)| value),
        Data::Unknown => data,
        _ => &Data::Undefined,
    })
}

/// A setting that takes one value or a list, as a list.
pub(super) fn items(data: &Data) -> &[Data] {
    match data {
        Data::Array(items) => items,
        Data::Undefined | Data::Null => &[],
        one => std::slice::from_ref(one),
    }
}
