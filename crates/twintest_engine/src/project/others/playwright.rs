//! What Playwright's configs mean to us.

use std::sync::Arc;

use super::{Convention, Start, report};
use crate::eval::Data;
use crate::options::RunnerKind;
use crate::project::claim::{Claim, Kind, Selection};
use crate::project::config::{Reader, get, items, object};
use crate::project::{Context, Project};
use crate::resolve::Settings;
use crate::source::join;
use crate::summary::Notice;

pub(super) const PLAYWRIGHT: Convention = Convention {
    runner: RunnerKind::Playwright,
    programs: &[("playwright", Some("test"))],
    config: ("playwright.config", &["ts", "js", "mts", "mjs", "cts", "cjs"]),
    field: None,
    has_operands: false,
    read,
};

const DEFAULT_MATCH: &str = "**/*.@(spec|test).?(c|m)[jt]s?(x)";

fn read(context: &Context, start: &Start, notices: &mut Vec<Notice>) -> Vec<Claim> {
    let settings =
        Settings { root: start.base().into(), tsconfig_paths: true, ..Settings::default() };
    let resolver = context.resolver_with(settings);
    let only = [object([])];
    let projects = Some(items(get(&start.config, "projects"))).filter(|it| !it.is_empty());
    let claim = |(index, project): (usize, &Data)| {
        let inherited = |name| match get(project, name) {
            Data::Undefined | Data::Unknown => (name, get(&start.config, name).clone()),
            own => (name, own.clone()),
        };
        let config = object(["testDir", "testMatch", "testIgnore"].map(inherited));
        let mut reader = Reader::new(&config);
        let selection = selection(&mut reader, &config, start);
        report(notices, reader.notice(&start.origin, ""));
        // Each config starts servers and browsers of its own, so no two are taken for equal.
        let key = context.tree().key(&start.origin).then(index as u64);
        let project = Project::new(RunnerKind::Playwright, key, Arc::clone(&resolver));
        Claim { project: Arc::new(project), selections: vec![selection] }
    };
    projects.unwrap_or(&only).iter().enumerate().map(claim).collect()
}

fn selection(reader: &mut Reader, config: &Data, start: &Start) -> Selection {
    let folder = join(start.base(), reader.text("testDir").unwrap_or("."));
    let mut read = |setting| {
        let (mut globs, mut sources) = (Vec::new(), Vec::new());
        for pattern in items(get(config, setting)) {
            match pattern {
                Data::String(glob) if glob.starts_with("**/") => globs.push(glob.to_string()),
                Data::String(glob) => globs.push(format!("**/{glob}")),
                other => match Reader::regex_source(other) {
                    Some(source) => sources.push(source),
                    None => reader.give_up(setting),
                },
            }
        }
        (globs, reader.compile(setting, sources))
    };
    let ((mut include, wanted), (exclude, unwanted)) = (read("testMatch"), read("testIgnore"));
    if include.is_empty() && wanted.is_empty() {
        include.push(DEFAULT_MATCH.to_owned());
    }
    Selection::new(Kind::Tests, start.base(), include, &exclude).by_regex(&folder, wanted, unwanted)
}
