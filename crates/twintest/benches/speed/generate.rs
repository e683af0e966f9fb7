//! Writes Vitest projects of any size, in which every file has the same mix of tests.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use tempfile::TempDir;

const TESTS_IN_FILE: usize = 100;
const TESTS_IN_SUITE: usize = 10;
const FILES_IN_FOLDER: usize = 50;

pub(crate) fn project(tests: usize) -> Result<TempDir> {
    let dir = tempfile::Builder::new().prefix("twintest-").tempdir()?;
    fs::write(dir.path().join("package.json"), r#"{ "devDependencies": { "vitest": "^4.0.0" } }"#)?;
    for (file, first) in (0..tests).step_by(TESTS_IN_FILE).enumerate() {
        let folder = dir.path().join(format!("area{}", file / FILES_IN_FOLDER));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("store{file}.ts")), "export class Store {}\n")?;
        let text = test_file(file, TESTS_IN_FILE.min(tests - first))?;
        fs::write(folder.join(format!("store{file}.test.ts")), text)?;
    }
    Ok(dir)
}

fn test_file(file: usize, tests: usize) -> Result<String> {
    let mut text = format!(
        "import {{ beforeEach, describe, expect, it }} from 'vitest'
import {{ Store }} from './store{file}'

let store: Store
beforeEach(() => {{
  store = new Store()
}})
"
    );
    for first in (0..tests).step_by(TESTS_IN_SUITE) {
        writeln!(text, "\ndescribe('store {file}, part {first}', () => {{")?;
        for test in first..tests.min(first + TESTS_IN_SUITE) {
            // Test 1 is a copy of test 0, and tests 10 to 13 differ only in a literal.
            let (method, id) = match test {
                1 => (0, 0),
                10..=13 => (10, test),
                _ => (test, test),
            };
            writeln!(
                text,
                "  it('finds the record of case {test}', async () => {{
    const record = await store.find{method}({{ id: {id}, tags: ['new', 'open'] }})
    expect(record.owner).toEqual({{ name: 'Ada', active: true }})
  }})"
            )?;
        }
        text.push_str("})\n");
    }
    Ok(text)
}
