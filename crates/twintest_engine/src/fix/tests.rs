//! Properties of fixing that hold for any file. The cases pin down the text of single fixes.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Outcome, apply};
use crate::source::Memory;
use crate::{Analysis, Analyzer, Applicability, Key, Options, Test};

fn fix(text: &str, limit: Applicability) -> (Analysis, Outcome) {
    let root = std::path::absolute("/project").unwrap();
    let source = Memory::from_iter([(root.join("a.test.ts"), text)]);
    let options = Options {
        paths: vec![root.clone()],
        base: root,
        all: true,
        threads: Some(1),
        ..Options::default()
    };
    let analyzer = Analyzer::new(Arc::new(source), options).unwrap();
    let analysis = analyzer.run(&|| {});
    let outcome = apply(&analyzer, &analysis, limit, &|_, _| true).unwrap();
    (analysis, outcome)
}

fn fixed_text(text: &str, limit: Applicability) -> String {
    fix(text, limit).1.files.pop().map_or(text.to_owned(), |file| file.after)
}

/// Files of tests, tables and suites, drawn from so few titles and values that many collide.
fn files() -> impl Strategy<Value = String> {
    let chain = prop_oneof![4 => Just("test"), 1 => Just("test.skip")];
    let comment = prop_oneof![4 => Just(""), 1 => Just("// note\n")];
    let test = (comment, chain, "[ab]", 0..4).prop_map(|(comment, chain, title, value)| {
        format!(
            "{comment}{chain}('{title}', () => {{\n  expect(Math.abs({value})).toBeDefined()\n}})\n"
        )
    });
    let table = prop::collection::vec(0..4, 1..4).prop_map(|rows| {
        format!("test.each({rows:?})('a', (n) => {{\n  expect(Math.abs(n)).toBeDefined()\n}})\n")
    });
    let list = |item: BoxedStrategy<String>| {
        prop::collection::vec(item, 1..5).prop_map(|items| items.join("\n"))
    };
    let item = prop_oneof![4 => test, 1 => table].prop_recursive(2, 12, 3, move |inner| {
        list(inner).prop_map(|body| format!("describe('s', () => {{\n{body}}})\n"))
    });
    list(item.boxed())
        .prop_map(|body| format!("import {{ describe, expect, test }} from 'vitest'\n\n{body}"))
}

/// The bodies that run, each with its full title if `titled`.
fn cases(analysis: &Analysis, titled: bool) -> BTreeSet<(Key, Option<String>)> {
    let file = &analysis.files[0];
    let case =
        |test: &Test| (test.keys.alpha, titled.then(|| file.full_title(test.suite, &test.title)));
    file.tests.iter().filter(|test| !test.inert).map(case).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn fixing_loses_no_case_and_settles(text in files()) {
        for limit in [Applicability::Safe, Applicability::Unsafe] {
            let (before, outcome) = fix(&text, limit);
            let unverified = super::Refusal::Unverified.why();
            prop_assert!(outcome.refused.iter().all(|refused| refused.why != unverified));
            let Some(file) = outcome.files.first() else { continue };
            let (after, again) = fix(&file.after, limit);
            let is_safe = limit == Applicability::Safe;
            prop_assert_eq!(cases(&before, is_safe), cases(&after, is_safe));
            prop_assert!(!is_safe || text.contains("// note") == file.after.contains("// note"));
            prop_assert!(again.files.is_empty());
        }
    }

    #[test]
    fn a_byte_order_mark_and_line_ends_are_kept(text in files()) {
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let limit = Applicability::Unsafe;
        prop_assert_eq!(fixed_text(&windows(&text), limit), windows(&fixed_text(&text, limit)));
    }
}
