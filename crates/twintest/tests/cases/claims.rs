//! What each directive claims.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::case::Case;
use crate::project::{Project, Records};

pub(crate) fn check(case: &Case, directive: &[String], records: &Records) -> Result<()> {
    let findings = |rule: &str| records.of("finding").filter(|it| it["rule"] == rule).collect();
    let reported = || {
        let describe =
            |it: &Value| format!("\n  {} {} {}", it["rule"], it["titles"], it["message"]);
        format!("the findings are:{}", records.of("finding").map(describe).collect::<String>())
    };
    let named = |names: &[String]| {
        pick(names, records.of("test").chain(records.of("hook"))).context("no such test or hook")
    };
    let all = |names: &[String], field: &str, value: bool| {
        ensure!(named(names)?.iter().all(|test| test[field] == value), "`{field}` is {}", !value);
        Ok(())
    };
    match (directive[0].as_str(), &directive[1..]) {
        (verb @ ("finding" | "no"), [rule, names @ ..]) => {
            let findings: Vec<_> = findings(rule);
            ensure!(findings.iter().any(|it| holds(it, names)) == (verb == "finding"), reported());
        }
        ("findings", [rule, count]) => {
            ensure!(findings(rule).len() == count.parse::<usize>()?, reported())
        }
        ("says", [rule, text]) => {
            let says = |finding: &&Value| string(&finding["message"]).contains(text);
            ensure!(findings(rule).iter().any(says), reported());
        }
        (verb @ ("minor" | "major"), names) => {
            let finding =
                findings("parameterization-candidate").into_iter().find(|it| holds(it, names));
            ensure!(finding.with_context(reported)?["minor"] == (verb == "minor"), "it is not");
        }
        ("suppressed", [count]) => {
            let found = &records.of("summary").next().unwrap()["modes"]["suppressionsApplied"];
            ensure!(*found == count.parse::<u64>()?, "the count is {found}");
        }
        (verb @ ("same" | "differ"), [key, names @ ..]) => {
            let keys: Option<HashSet<_>> =
                named(names)?.iter().map(|it| it[key].as_str()).collect();
            let keys = keys.context("no such key")?;
            ensure!(
                keys.len() == if verb == "same" { 1 } else { names.len() },
                "the keys are {keys:?}"
            );
        }
        ("compared", names) => all(names, "comparable", true)?,
        ("excluded", names) => all(names, "comparable", false)?,
        ("trivial", names) => all(names, "trivial", true)?,
        (verb @ ("distinct" | "safe"), names) => {
            if verb == "distinct" {
                all(names, "comparable", true)?;
            }
            let mut redundant = records.of("finding").filter(|it| it["verdict"] == "redundant");
            ensure!(!redundant.any(|finding| holds(finding, names)), "they are called redundant");
            let mut identities = HashSet::new();
            for test in named(names)? {
                let identity = ["alpha", "contextKey", "modifierKey"].map(|key| &test[key]);
                let is_compared = test["comparable"] == true && test["trivial"] == false;
                ensure!(!is_compared || identities.insert(identity), "their keys are equal");
            }
        }
        ("registers", _) => {
            let names = case.arguments("registers");
            let titles: Vec<_> = records.of("test").map(|test| string(&test["title"])).collect();
            let is_exact =
                names.len() == titles.len() && pick(&names, records.of("test")).is_some();
            ensure!(is_exact, "the tests are {titles:#?}");
        }
        ("unchanged", flags) => {
            let files = Project::new(case)?.files_after(flags)?;
            ensure!(files == case.files, "the files are {files:#?}");
        }
        ("exit", [status]) => {
            ensure!(records.status == Some(status.parse()?), "the status is {:?}", records.status);
        }
        ("args" | "fails" | "unrunnable", _) => {}
        _ => bail!("no such directive"),
    }
    Ok(())
}

fn holds(finding: &Value, names: &[String]) -> bool {
    let locations = finding["locations"].as_array().unwrap().iter().enumerate();
    let participants: Vec<Value> = locations
        .map(|(i, at)| json!({"path": at["path"], "line": at["line"], "title": finding["titles"][i]}))
        .collect();
    pick(names, &participants).is_some()
}

/// A different record for each name.
fn pick<'a>(
    names: &[String],
    records: impl IntoIterator<Item = &'a Value>,
) -> Option<Vec<&'a Value>> {
    let mut left: Vec<&Value> = records.into_iter().collect();
    names
        .iter()
        .map(|name| Some(left.remove(left.iter().position(|it| is_named(name, it))?)))
        .collect()
}

fn is_named(name: &str, record: &Value) -> bool {
    let [path, registration, title] =
        ["path", "registrationFile", "title"].map(|it| string(&record[it]));
    name == format!("{path}:{}", record["line"])
        || name == title
        || [path, registration].iter().any(|path| name == format!("{path}::{title}"))
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
