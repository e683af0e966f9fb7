//! Finds the configs and commands of the runners other than Vitest.

mod command_line;
mod jest;
mod playwright;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::claim::{Claim, Group, Standing};
use super::config::{self, object};
use super::scripts::{Invocation, invocations};
use super::{Configs, Context};
use crate::eval::Data;
use crate::options::RunnerKind;
use crate::resolve::Package;
use crate::source::{folder_of, join};
use crate::summary::Notice;

/// Where a runner looks for its settings.
struct Convention {
    runner: RunnerKind,
    /// The programs that start it, each with a word that must follow.
    programs: &'static [(&'static str, Option<&'static str>)],
    /// The name of its config, and the endings that it tries in turn.
    config: (&'static str, &'static [&'static str]),
    /// The field of `package.json` that it reads where there is no config.
    field: Option<&'static str>,
    /// Its command line chooses the files, so each command is a run of its own.
    has_operands: bool,
    read: fn(&Context, &Start, &mut Vec<Notice>) -> Vec<Claim>,
}

const CONVENTIONS: [&Convention; 5] = [
    &jest::JEST,
    &playwright::PLAYWRIGHT,
    &command_line::MOCHA,
    &command_line::NODE,
    &command_line::BUN,
];

/// One way in which a runner may be started.
struct Start {
    folder: PathBuf,
    /// The config file, or the folder that has none.
    origin: PathBuf,
    config: Data,
    command: Invocation,
}

pub(super) fn configs(context: &Context, folders: &[PathBuf]) -> Configs {
    let found: Vec<Configs> = (folders.par_iter().with_min_len(32))
        .filter_map(|folder| configs_in(context, folder))
        .collect();
    found.into_iter().fold(Configs::default(), Configs::and)
}

/// What `runner` takes when it is started in `folder` with no settings.
pub(super) fn fallback(context: &Context, runner: RunnerKind, folder: &Path) -> Option<Claim> {
    let convention = CONVENTIONS.iter().find(|it| it.runner == runner)?;
    let start = convention.start(context, folder, None, Invocation::default(), &mut Vec::new());
    (convention.read)(context, &start, &mut Vec::new()).pop()
}

fn configs_in(context: &Context, folder: &Path) -> Option<Configs> {
    let listing = context.tree().list(folder);
    let may_matter = |name: &[u8]| {
        name == b"package.json"
            || CONVENTIONS
                .iter()
                .any(|it| !it.config.1.is_empty() && name.starts_with(it.config.0.as_bytes()))
    };
    listing.entries.iter().find(|entry| may_matter(entry.name.as_encoded_bytes()))?;
    let package = context.resolver.packages().at(folder);
    let mut found = Configs::default();
    for convention in CONVENTIONS {
        for (file, command) in convention.runs(context, folder, package.as_deref()) {
            let start = convention.start(context, folder, file, command, &mut found.notices);
            let claims = (convention.read)(context, &start, &mut found.notices);
            // A command line that we cannot see may name other files.
            let is_whole = start.origin != folder && !convention.has_operands;
            let standing = if is_whole { Standing::Configured } else { Standing::Presumed };
            found.groups.push(Group { folder: folder.to_owned(), standing, claims });
        }
    }
    Some(found)
}

impl Convention {
    /// The config that the runner finds in `folder` by itself.
    fn config_in(&self, context: &Context, folder: &Path) -> Option<PathBuf> {
        let (listing, (stem, endings)) = (context.tree().list(folder), self.config);
        let has_field = || {
            let (package, field) = (context.resolver.packages().at(folder)?, self.field?);
            (package.mentions(field) && package.json()[field].is_object())
                .then(|| "package.json".into())
        };
        let mut names = endings.iter().map(|ending| format!("{stem}.{ending}"));
        Some(folder.join(names.find(|name| listing.kind(name).is_some()).or_else(has_field)?))
    }

    /// Each config that is run from `folder`, with its command.
    fn runs(
        &self,
        context: &Context,
        folder: &Path,
        package: Option<&Package>,
    ) -> Vec<(Option<PathBuf>, Invocation)> {
        let own = self.config_in(context, folder);
        let mut runs = Vec::new();
        for &(program, word) in self.programs {
            let package = package.filter(|it| word.is_none_or(|word| it.mentions(word)));
            for command in package.into_iter().flat_map(|it| invocations(it, program)) {
                let named = command.value(&["--config", "-c"]).map(|file| join(folder, file));
                if word.is_none_or(|word| command.has(&[word]))
                    && named.as_ref().is_none_or(|file| context.tree().is_file(file))
                {
                    let command = if self.has_operands { command } else { Invocation::default() };
                    runs.push((named.or_else(|| own.clone()), command));
                }
            }
        }
        if own.is_some() && (runs.is_empty() || !self.has_operands) {
            runs.insert(0, (own, Invocation::default()));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        runs.retain(|run| seen.insert(run.clone()));
        runs
    }

    fn start(
        &self,
        context: &Context,
        folder: &Path,
        file: Option<PathBuf>,
        command: Invocation,
        notices: &mut Vec<Notice>,
    ) -> Start {
        let config = file.as_ref().map_or(object([]), |file| {
            if let Some(field) = self.field.filter(|_| file.ends_with("package.json")) {
                let package = context.resolver.packages().at(folder_of(file));
                return package.map_or(Data::Unknown, |it| Data::from_json(&it.json()[field]));
            }
            config::load(context, file, folder).unwrap_or_else(|exclusion| {
                notices.push(Notice { path: Arc::from(&**file), exclusion });
                Data::Unknown
            })
        });
        let origin = file.unwrap_or_else(|| folder.to_owned());
        Start { folder: folder.to_owned(), origin, config, command }
    }
}

impl Start {
    /// The folder that the paths in its config are relative to.
    fn base(&self) -> &Path {
        if self.origin == self.folder { &self.folder } else { folder_of(&self.origin) }
    }
}

/// Reports what a config left unread, unless it has been reported as a whole.
fn report(notices: &mut Vec<Notice>, notice: Option<Notice>) {
    notices.extend(notice.filter(|new| notices.iter().all(|old| old.path != new.path)));
}
