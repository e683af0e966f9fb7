//! The baseline file. It is sorted and has one participant on a line, so that git merges it well.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use twintest_engine::source::{Disk, Source};

use super::{Baseline, Entry};
use crate::problem::Problem;
use crate::{json, output, paths};

const VERSION: u32 = 1;
const REPAIR: &str =
    "restore the baseline from git, or delete it and run again with `--update-baseline`";

/// What every version of the format has.
#[derive(Deserialize)]
#[serde(expecting = "a twintest baseline")]
struct Header {
    version: u32,
}

#[derive(Deserialize, Serialize)]
struct Version1 {
    version: u32,
    /// Counts by path, then rule, then title.
    files: BTreeMap<String, BTreeMap<String, BTreeMap<String, usize>>>,
}

impl Baseline {
    /// A file that is about to be written need not exist yet.
    pub(crate) fn read(path: &Path, will_write: bool) -> Result<Baseline> {
        let text = match Disk.text(path) {
            Ok(text) => text,
            Err(error) if will_write && error.kind() == io::ErrorKind::NotFound => {
                return Ok(Baseline::default());
            }
            Err(error) => bail!(Problem::new(
                format!("cannot read the baseline `{}`: {error}", paths::shown(path)),
                "check the path; to make a new baseline, add `--update-baseline`",
            )),
        };
        reject_conflict(path, &text)?;
        let Header { version } = json::parse(path, &text, REPAIR)?;
        if version != VERSION {
            let path = paths::shown(path);
            bail!(Problem::new(
                format!(
                    "the baseline `{path}` has version {version}, and this twintest reads {VERSION}"
                ),
                if version > VERSION {
                    "upgrade twintest to the release that wrote it"
                } else {
                    REPAIR
                },
            ));
        }
        let mut counts = BTreeMap::new();
        for (path, rules) in json::parse::<Version1>(path, &text, REPAIR)?.files {
            for (rule, titles) in rules {
                for (title, count) in titles {
                    counts.insert(Entry { path: path.clone(), rule: rule.clone(), title }, count);
                }
            }
        }
        Ok(Baseline { counts })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut document = Version1 { version: VERSION, files: BTreeMap::new() };
        for (Entry { path, rule, title }, count) in self.counts.clone() {
            document.files.entry(path).or_default().entry(rule).or_default().insert(title, count);
        }
        output::replace_file(path, |out| json::write_pretty(out, &document)).map_err(|error| {
            let message = format!("cannot write the baseline `{}`: {error}", paths::shown(path));
            Problem::new(message, "choose a place that you may write to with `--baseline FILE`")
                .into()
        })
    }
}

fn reject_conflict(path: &Path, text: &str) -> Result<(), Problem> {
    const MARKER: &str = "<<<<<<<";
    let mut markers = text.match_indices(MARKER).map(|(at, _)| at);
    let Some(at) = markers.find(|&at| at == 0 || text[..at].ends_with('\n')) else { return Ok(()) };
    let problem = Problem::new(
        "the baseline has a merge conflict",
        "keep either side, then run again with `--update-baseline`",
    );
    Err(problem.at(path, text, at..at + MARKER.len()))
}
