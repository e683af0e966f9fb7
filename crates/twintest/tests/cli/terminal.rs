//! What people read.

use insta::assert_snapshot;

use crate::support::{Project, Run, clean, tests, twins};

const EVERY_KIND: &str = "import { beforeEach, describe, expect, it, vi } from 'vitest'
import { loadCases, pad, slug } from './text'

beforeEach(() => { vi.clearAllMocks() })

describe('slug', () => {
  beforeEach(() => { vi.clearAllMocks() })

  it('trims spaces', () => {
    const trimmed = slug(' a ')
    expect(trimmed).toBe('a')
  })

  it.skip('trims tabs', () => {
    const result = slug(' a ')
    expect(result).toBe('a')
  })

  it('trims in one step', () => {
    expect(slug(' a ')).toBe('a')
  })

  it.each([
    ['A', 1],
    ['BB', 2],
    ['A', 1],
  ])('keeps the length of %s', (text, length) => {
    expect(slug(text)).toHaveLength(length)
  })

  it('keeps two letters', () => {
    expect(slug('BB')).toHaveLength(2)
  })

  it.each(loadCases())('handles %s', (text) => {
    expect(slug(text)).toBeDefined()
  })
})

describe('pad', () => {
  it('pads one', () => { expect(pad('7', 2)).toBe('07') })
  it('pads two', () => { expect(pad('7', 3)).toBe('007') })
  it('pads none', () => { expect(pad('42', 2)).toBe('42') })
  it('never cuts', () => { expect(pad('123', 1)).toBe('123') })

  it('throws', () => { expect(() => pad()).toThrow() })
  it('throws', () => { expect(() => pad(null)).toThrow(TypeError) })
})
";

/// `count` files with one error each.
fn many(count: usize) -> Project {
    let project = Project::new(&[("minor.test.ts", &tests(&[("one", "f(1)"), ("two", "f(2)")]))]);
    for index in 0..count {
        let call = format!("call{index}()");
        project.write(&format!("{index:02}.test.ts"), tests(&[("one", &call), ("two", &call)]));
    }
    project
}

#[test]
fn a_short_report_shows_every_finding() {
    let project = Project::new(&[
        ("src/text.test.ts", EVERY_KIND),
        ("src/text.ts", "export const loadCases = () => fetch('/cases')"),
        ("src/a.test.ts", &clean()),
        ("src/b.test.ts", &tests(&[("reads", "read()"), ("one", "f(1)"), ("two", "f(2)")])),
        ("src/broken.test.ts", "\ntest('half', () => {\n  const = 1\n})"),
    ]);
    assert_snapshot!(project.run("--no-metrics").exits(1).stdout);
}

#[test]
fn a_long_report_is_shortened_unless_all_is_given() {
    let project = many(31);
    let report = project.run("--no-metrics").exits(1).stdout;
    assert_eq!(report.matches("= help:").count(), 8);
    assert_snapshot!(report.rsplit_once("= help:").unwrap().1.split_once("\n\n").unwrap().1);
    assert_eq!(project.run("--all").stdout.matches("= help:").count(), 32);
}

#[test]
fn a_clean_run_is_three_lines_and_the_time() {
    let project = Project::new(&[("a.test.ts", &clean())]);
    assert_snapshot!(project.run("--no-metrics").exits(0).stdout, @r"
    Compared 2 tests in 1 file.
    Found no duplicates.
    Passed: no errors.
    ");
    assert!(project.run("").stdout.contains(" ms.\n"));
}

#[test]
fn what_is_not_shown_is_counted() {
    let project = many(2);
    let disabled = twins().replace("\ntest(", "\n// twintest-disable-next-line\ntest(");
    project.write("disabled.test.ts", disabled);
    project.run("--baseline b.json --update-baseline").exits(0);
    project.remove("01.test.ts");
    assert_snapshot!(
        project.run("--no-metrics --baseline b.json --reporters json,terminal").exits(0).stdout
    );
}

#[test]
fn a_bom_and_crlf_make_no_difference() {
    let report = |text: &str| Project::new(&[("a.test.ts", text)]).run("--no-metrics").stdout;
    assert_eq!(
        report(&format!("\u{feff}{}", EVERY_KIND.replace('\n', "\r\n"))),
        report(EVERY_KIND)
    );
}

#[test]
fn a_minified_file_is_named_and_not_quoted() {
    let padding = format!("/*{}*/", "é".repeat(50_000));
    let text = twins().replace("vitest'", "vitest';").replace("})", "});").replace('\n', &padding);
    let report = Project::new(&[("a.test.ts", &text)]).run("").exits(1).stdout;
    assert!(report.contains("a.test.ts:1:") && report.len() < 2000, "{report}");
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    let is_coloured = |variables: &[&str]| {
        let output = project.command("").envs(variables.iter().map(|name| (name, "1"))).output();
        Run::from(output.unwrap()).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
