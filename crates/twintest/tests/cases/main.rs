//! Runs every `.case` file below this folder against the executable. `README.md` has the format.

mod case;
mod claims;
mod project;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};

use crate::case::Case;
use crate::project::{Project, Records};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let trials = case_files(&root).into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        Trial::test(name.to_string_lossy().replace('\\', "/"), move || Ok(run(&path)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn case_files(folder: &Path) -> Vec<PathBuf> {
    let paths: BTreeSet<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    let files =
        paths.into_iter().flat_map(|it| if it.is_dir() { case_files(&it) } else { vec![it] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "case")).collect()
}

fn run(path: &Path) -> Result<()> {
    let case = Case::parse(&fs::read_to_string(path)?)?;
    let project = Project::new(&case)?;
    let records = project.analyze()?;
    let problems: Vec<String> = (case.directives.iter())
        .filter_map(|words| {
            let problem = claims::check(&case, words, &records).err()?;
            Some(format!("{}: {problem}", words.join(" ")))
        })
        .collect();
    ensure!(problems.is_empty(), problems.join("\n"));

    for fixed in &case.fixed {
        let files = Project::new(&case)?.files_after(&fixed.flags)?;
        let found = &files[&fixed.path];
        ensure!(*found == fixed.text, "{} after {:?} is:\n{found}", fixed.path, fixed.flags);
    }
    if records.of("finding").next().is_some() {
        fixes_settle(&project, &records)?;
    }
    Ok(())
}

fn fixes_settle(project: &Project, before: &Records) -> Result<()> {
    let flags = ["--fix", "--unsafe-fixes", "--all"];
    let fixed = project.files_after(&flags)?;
    if fixed == project.case.files {
        return Ok(());
    }
    let after = project.analyze()?;
    let values = |records: &Records, kind, field| -> BTreeSet<_> {
        records.of(kind).map(|record| record[field].to_string()).collect()
    };
    let [old, new] = [before, &after].map(|it| values(it, "excluded-file", "reason"));
    ensure!(new.is_subset(&old), "fixing broke a file: {fixed:#?}");
    let [old, new] = [before, &after].map(|it| values(it, "test", "title"));
    ensure!(new.is_subset(&old), "fixing changed a title: {fixed:#?}");
    // A constant that becomes a column changes `alpha`, so bodies are counted and not matched.
    let [old, new] = [before, &after].map(|it| values(it, "test", "alpha").len());
    ensure!(new == old, "fixing lost a case: {fixed:#?}");
    ensure!(project.files_after(&flags)? == fixed, "a second run changed {fixed:#?}");
    Ok(())
}
