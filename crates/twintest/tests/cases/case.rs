//! Reads a `.case` file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

pub(crate) struct Case {
    /// Each is a verb and its arguments.
    pub(crate) directives: Vec<Vec<String>>,
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) fixed: Vec<Fixed>,
}

/// A file as a run with some flags must leave it.
pub(crate) struct Fixed {
    pub(crate) path: String,
    pub(crate) flags: Vec<String>,
    pub(crate) text: String,
}

impl Case {
    pub(crate) fn parse(text: &str) -> Result<Case> {
        let mut sections = vec![("", String::new())];
        for line in text.split_inclusive('\n') {
            match line.strip_prefix("-- ").and_then(|rest| rest.trim_end().strip_suffix(" --")) {
                Some(heading) => sections.push((heading, String::new())),
                None => sections.last_mut().unwrap().1.push_str(line),
            }
        }
        let (_, head) = sections.remove(0);
        let lines = head.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let mut case = Case {
            directives: lines.map(words).collect::<Result<_>>()?,
            files: [("package.json".into(), "{\"type\":\"module\"}\n".into())].into(),
            fixed: Vec::new(),
        };
        for (heading, text) in sections {
            if let Some((path, flags)) = heading.split_once(" after ") {
                case.fixed.push(Fixed { path: path.into(), flags: words(flags)?, text });
            } else {
                case.files.insert(heading.into(), text);
            }
        }
        let is_claim = |words: &Vec<String>| !matches!(&*words[0], "args" | "fails" | "unrunnable");
        let has_claims = case.directives.iter().any(is_claim) || !case.fixed.is_empty();
        ensure!(has_claims, "the case claims nothing");
        Ok(case)
    }

    /// The arguments of every directive with this verb.
    pub(crate) fn arguments(&self, verb: &str) -> Vec<String> {
        let directives = self.directives.iter().filter(|words| words[0] == verb);
        directives.flat_map(|words| words[1..].to_vec()).collect()
    }
}

fn words(line: &str) -> Result<Vec<String>> {
    shlex::split(line).with_context(|| format!("a quote is not closed in: {line}"))
}
