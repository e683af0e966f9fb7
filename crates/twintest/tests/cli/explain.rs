//! `twintest explain`.

use insta::assert_snapshot;

use crate::support::{Project, tests, twins};

const DOORS: &str = "import { beforeEach, describe, expect, test } from 'vitest'
import { load, lock, open } from './door'

test('opens', () => {
  expect(open('front')).toBe(true)
})

describe('when locked', () => {
  beforeEach(() => { lock() })

  test('opens', () => {
    expect(open('back')).toBe(true)
  }, 500)
})

test.each(load())('opens %s', (door) => { open(door) })
";

fn explain(places: &str) -> String {
    let door = "export const load = () => fetch('/doors')";
    let project = Project::new(&[("a.test.ts", DOORS), ("door.ts", door), ("b.test.ts", &twins())]);
    let text = project.run(&format!("explain {places}")).exits(0).stdout;
    // Keys may change between releases.
    let is_key = |word: &str| word.len() == 16 && u64::from_str_radix(word, 16).is_ok();
    let keys = text.split_whitespace().filter(|word| is_key(word));
    keys.fold(text.clone(), |text, key| text.replace(key, "[key]"))
}

#[test]
fn one_test_shows_its_keys_and_context() {
    assert_snapshot!(explain("a.test.ts:12"));
}

#[test]
fn a_test_that_is_left_out_shows_the_cause() {
    assert_snapshot!(explain("a.test.ts:16"));
}

#[test]
fn two_tests_show_each_difference() {
    assert_snapshot!(explain("a.test.ts:4 a.test.ts:11:3"));
}

#[test]
fn twins_match() {
    assert!(explain("b.test.ts:3 b.test.ts:7").contains("These tests match"));
}

#[test]
fn a_test_in_a_helper_is_found_through_its_caller() {
    let helper = tests(&[]) + "export const shared = () => test('opens', () => { open() })";
    let caller = "import { shared } from './helper'\nshared()";
    let project = Project::new(&[("helper.ts", &helper), ("a.test.ts", caller)]);
    assert!(project.run("explain helper.ts:2").exits(0).stdout.contains("\"opens\""));
}

#[test]
fn a_place_without_a_test_is_refused() {
    let project = Project::new(&[("a.test.ts", &twins()), ("broken.test.ts", "test(")]);
    project.run("explain a.test.ts").refuses(&["a file and a line"]);
    project.run("explain a.test.ts:1").refuses(&["no test at a.test.ts:1"]);
    project.run("explain a.test.ts:3 a.test.ts:4").refuses(&["both places"]);
    project.run("explain broken.test.ts:1").refuses(&["does not parse"]);
    project.run("explain missing.test.ts:1").refuses(&["cannot read"]);
}
