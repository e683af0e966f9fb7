//! The words by which a module's text shows that it may use a runner.

use std::sync::LazyLock;

use super::{Api, KINDS, Runner, declares, doubles};
use crate::group::unique;
use crate::syntax::Vocabulary;

pub(crate) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let runners = || KINDS.into_iter().map(Runner::of);
    let links = unique(runners().flat_map(|it| it.links).map(|&(name, _)| name), |&it| it);
    // Names such as `context` and `setup` are as common in product code.
    let names = runners().flat_map(|it| it.exports).filter_map(|&(name, api)| match api {
        Api::Test(_) | Api::Suite(_) if declares(name) => Some((name, links.clone())),
        Api::Hook(kind) if kind.name().starts_with(name) => Some((name, links.clone())),
        _ if name == "expect" || doubles::is_library(name) => Some((name, Vec::new())),
        _ => None,
    });
    let modules = unique(runners().flat_map(|it| it.modules).copied(), |&it| it);
    let specifiers = modules.iter().flat_map(|it| [format!("'{it}"), format!("\"{it}")]);
    Vocabulary::new(
        specifiers.chain([".mock.calls".to_owned()]).collect(),
        unique(names, |it| it.0),
    )
});
