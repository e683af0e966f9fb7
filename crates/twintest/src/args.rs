//! The command line. The doc comments here are the text of `--help`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum};
use twintest_engine::Gap;
use twintest_engine::explain::Place;
use twintest_engine::rules::Rule;

use crate::config::{Level, Threshold};
use crate::problem::suggest;

const EXAMPLES: &str = "\
Examples:
  twintest                                   Check the current directory
  twintest --reporters terminal,html         Also write reports/twintest.html
  twintest explain a.test.ts:8 a.test.ts:21  See why two tests do or do not match
  twintest --diff                            Preview the safe fixes
  twintest --baseline-from-ref origin/main   Fail only on what this branch adds

Exit status:
  0  The gate passed
  1  The gate failed
  2  The run could not be done";

/// Finds, explains and fixes duplicate tests in JavaScript and TypeScript suites.
///
/// Two tests are duplicates when they run the same code under the same hooks, mocks and fixtures,
/// whatever their titles and variable names. twintest reads your runner's config to find them. It
/// never runs your code, and needs no `node_modules`.
#[derive(Debug, Parser)]
#[command(name = "twintest", bin_name = "twintest", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, max_term_width = 100)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Find duplicate tests (the default command)
    Check(Box<CheckArgs>),
    /// Show what a test is compared by, or why two tests do or do not match
    Explain {
        /// Any line of a test
        #[arg(value_name = "FILE:LINE", required = true, num_args = 1..=2)]
        #[arg(action = clap::ArgAction::Set, value_parser = parse_place)]
        places: Vec<Place>,
        #[command(flatten)]
        project: ProjectArgs,
    },
    /// List the rules, or print the page of one
    Rule {
        #[arg(value_parser = rule_parser(), hide_possible_values = true)]
        id: Option<Rule>,
    },
    /// Run the language server on stdio
    Lsp {
        /// Some editors always pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    /// Directories or files to analyze
    ///
    /// Only what is named is compared. A named file that holds no tests is skipped quietly.
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Set the level of a rule: off, warning or error (repeatable)
    ///
    /// Errors fail the gate. `twintest rule` lists the rules.
    #[arg(long = "rule", value_name = "ID=LEVEL", value_parser = parse_rule_level)]
    pub rules: Vec<(Rule, Level)>,
    /// Treat minor findings like the others, and shorten no list
    #[arg(long)]
    pub all: bool,
    /// Use N workers [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub fix: FixArgs,
}

#[derive(Debug, Default, clap::Args)]
pub(crate) struct ProjectArgs {
    /// Read this config in place of the nearest .twintest.json
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Treat unbound `test`, `it`, `describe` and hooks as the runner's
    #[arg(long)]
    pub globals: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportArgs {
    /// The reports to make, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "terminal")]
    pub reporters: Vec<Reporter>,
    /// Write file reports to STEM.json, STEM.html and STEM.sarif
    #[arg(long, value_name = "STEM", default_value = "reports/twintest")]
    pub output: PathBuf,
    /// Leave the time taken out of the reports
    #[arg(long)]
    pub no_metrics: bool,
    /// Add the keys of every test and hook to the jsonl stream
    #[arg(long)]
    pub emit_test_fingerprints: bool,
    /// Add a record of the memory in use to the jsonl stream
    #[arg(long)]
    pub debug_memory: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Gate")]
pub(crate) struct GateArgs {
    /// Allow this share of the tests to be in new errors [default: 0]
    #[arg(long, value_name = "PCT", allow_negative_numbers = true)]
    pub threshold: Option<Threshold>,
    /// Gate only on findings that FILE does not record
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in the baseline file
    ///
    /// Entries of files that this run did not read are kept.
    #[arg(long, conflicts_with = "diff")]
    pub update_baseline: bool,
    /// Gate only on findings that the git revision REV does not have
    ///
    /// The revision is read from git's objects. The work tree and the index are not touched.
    #[arg(long, value_name = "REV", conflicts_with_all = ["baseline", "update_baseline"])]
    pub baseline_from_ref: Option<String>,
    /// Also fail when more than N findings of any severity are new
    #[arg(long, value_name = "N")]
    pub fail_on_new: Option<usize>,
    /// Report only findings that touch a file changed since the merge base with REV
    ///
    /// Uncommitted and untracked files count as changed.
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,
    /// Exit 2 when something could not be analyzed
    #[arg(long, value_name = "KIND", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "any")]
    pub fail_on_incomplete: Option<Incomplete>,
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Fixes")]
pub(crate) struct FixArgs {
    /// Apply the safe fixes
    ///
    /// A fix is safe when the same titles run and check the same things afterwards, no comment is
    /// lost, and no snapshot key moves.
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, include the unsafe fixes
    ///
    /// Removing a copy that has a title of its own is unsafe: it is often a test that somebody
    /// forgot to finish.
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes as a patch, and write nothing
    #[arg(long)]
    pub diff: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Reporter {
    /// One JSON document, in a file
    Json,
    /// One page that works offline, in a file
    Html,
    /// SARIF 2.1.0 for code scanning, in a file
    Sarif,
    /// GitHub Actions annotations, on stdout
    Github,
    /// One JSON object a line, alone on stdout
    Jsonl,
    /// Code and advice for people, on stdout
    Terminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Incomplete {
    /// Either of the others
    Any,
    /// Something could not be read or resolved
    Reads,
    /// A budget was hit
    Limits,
}

impl Incomplete {
    pub(crate) fn covers(self, gap: Gap) -> bool {
        match gap {
            Gap::Read => self != Incomplete::Limits,
            Gap::Limit => self != Incomplete::Reads,
            Gap::Expected => false,
        }
    }
}

fn rule_parser() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.map(Rule::id)).try_map(|id| parse_rule(&id))
}

fn parse_rule(id: &str) -> Result<Rule, String> {
    Rule::from_id(id).ok_or_else(|| {
        format!("there is no rule named `{id}`; {}", suggest(id, &Rule::ALL.map(Rule::id)))
    })
}

fn parse_rule_level(setting: &str) -> Result<(Rule, Level), String> {
    let (id, level) = setting
        .split_once('=')
        .ok_or("write a rule and a level, as in `duplicate-test=warning`")?;
    let level = Level::from_str(level, false)
        .map_err(|_| format!("there is no level `{level}`; write `off`, `warning` or `error`"))?;
    Ok((parse_rule(id)?, level))
}

/// Reads `FILE:LINE`, and also the `FILE:LINE:COLUMN` that reports print.
fn parse_place(text: &str) -> Result<Place, &'static str> {
    fn numbered(text: &str) -> Option<(&str, NonZeroU32)> {
        let (before, number) = text.rsplit_once(':')?;
        Some((before, number.parse().ok()?))
    }
    let last = numbered(text).ok_or("write a file and a line, as in `cart.test.ts:21`")?;
    let (path, line) = numbered(last.0).unwrap_or(last);
    Ok(Place { path: path.into(), line: line.get() })
}
