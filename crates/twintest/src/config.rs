//! `.twintest.json`. The doc comments on `Config` become the descriptions in its JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use twintest_engine::rules::{Levels, Rule, Severity};
use twintest_engine::source::Source;
use twintest_engine::{Options, RunnerKind};

use crate::json;
use crate::paths;
use crate::problem::Problem;

pub(crate) const FILE_NAME: &str = ".twintest.json";

/// Settings for twintest. Paths and globs are relative to this file, and flags override it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object of settings")]
#[schemars(title = "twintest", extend("allowComments" = true, "allowTrailingCommas" = true))]
pub(crate) struct Config {
    /// The schema that editors check this file against.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// Globs of the test files, in place of what the runner's configs say.
    include: Option<Vec<String>>,
    /// Globs of files to skip.
    #[serde(default)]
    exclude: Vec<String>,
    /// The percentage of tests that may be in errors outside the baseline. The default is 0.
    pub threshold: Option<Threshold>,
    /// The level of each rule.
    #[serde(default)]
    #[schemars(schema_with = "rules_schema")]
    rules: BTreeMap<RuleId, Level>,
    /// The file that records the findings which do not fail the gate.
    baseline: Option<PathBuf>,
    /// The runner of the files whose imports and configs name none.
    runner: Option<Runner>,
    /// Treat unbound `test`, `it`, `describe` and hooks as the runner's.
    #[serde(default)]
    globals: bool,
    /// Import prefixes, and the paths that they stand for.
    #[serde(default)]
    alias: BTreeMap<String, String>,
    /// The folder of the file.
    #[serde(skip)]
    folder: PathBuf,
}

impl Config {
    /// The nearest config at or above `folder`, or the defaults.
    pub(crate) fn nearest(source: &dyn Source, folder: &Path) -> Result<Config> {
        match folder.ancestors().map(|above| above.join(FILE_NAME)).find(|file| file.exists()) {
            Some(file) => Config::read(source, &file),
            None => Ok(Config { folder: folder.to_owned(), ..Config::default() }),
        }
    }

    pub(crate) fn read(source: &dyn Source, file: &Path) -> Result<Config> {
        let text = source.text(file).map_err(|error| {
            let message = format!("cannot read the config `{}`: {error}", paths::shown(file));
            Problem::new(message, "check that it is a file which you may read")
        })?;
        let config =
            json::parse(file, &text, "correct the config; it is JSON that may have comments")?;
        Ok(Config { folder: file.parent().unwrap_or(file).to_owned(), ..config })
    }

    pub(crate) fn baseline(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.baseline.as_ref()?))
    }

    /// The options for analyzing `paths`, before any flag is applied.
    pub(crate) fn options(&self, paths: Vec<PathBuf>) -> Options {
        let mut levels = Levels::default();
        for (rule, level) in &self.rules {
            levels.set(rule.0, level.severity());
        }
        Options {
            paths,
            base: self.folder.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            runner: self.runner.map(Runner::kind),
            globals: self.globals,
            // Backwards, so that `@/ui` is tried before `@`.
            alias: self.alias.clone().into_iter().rev().collect(),
            levels,
            ..Options::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    Warning,
    Error,
}

impl Level {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Level::Off => None,
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Runner {
    Vitest,
    Jest,
    Node,
    Bun,
    Mocha,
    Playwright,
}

impl Runner {
    fn kind(self) -> RunnerKind {
        match self {
            Runner::Vitest => RunnerKind::Vitest,
            Runner::Jest => RunnerKind::Jest,
            Runner::Node => RunnerKind::Node,
            Runner::Bun => RunnerKind::Bun,
            Runner::Mocha => RunnerKind::Mocha,
            Runner::Playwright => RunnerKind::Playwright,
        }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RuleId(Rule);

impl TryFrom<String> for RuleId {
    type Error = String;

    fn try_from(id: String) -> Result<RuleId, String> {
        let valid = Rule::ALL.map(Rule::id);
        Rule::from_id(&id).map(RuleId).ok_or_else(|| json::unknown_name("rule", &id, &valid))
    }
}

fn rules_schema(generator: &mut SchemaGenerator) -> Schema {
    let properties: BTreeMap<_, _> = Rule::ALL
        .into_iter()
        .map(|rule| {
            let mut level = generator.subschema_for::<Level>();
            level.insert("description".into(), rule.summary().into());
            (rule.id(), level)
        })
        .collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// A percentage.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Threshold(pub f64);

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Threshold, &'static str> {
        let valid = (0.0..=100.0).contains(&percent);
        valid.then_some(Threshold(percent)).ok_or("a threshold is a number from 0 to 100, like 2.5")
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Threshold, &'static str> {
        text.strip_suffix('%').unwrap_or(text).parse().unwrap_or(f64::NAN).try_into()
    }
}

impl JsonSchema for Threshold {
    fn schema_name() -> Cow<'static, str> {
        "Threshold".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0, "maximum": 100 })
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    use super::*;

    #[test]
    fn the_schema_is_current() {
        // Draft 7 is the newest that every editor supports in full.
        let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>();
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        crate::generated::assert_current("npm/twintest/schema.json", &text);
    }
}
