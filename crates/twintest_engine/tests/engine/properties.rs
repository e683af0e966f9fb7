//! What `alpha` overlooks and what it keeps, on generated bodies.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::grammar::{Style, body};

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 1..120)
}

/// Whether the body has the same `alpha` in the plain style and in `style`, and the file that was
/// asked. `None` if the style makes no difference to the text.
fn matches(choices: &[u8], style: Style) -> Option<(bool, String)> {
    let [plain, other] = [Style::default(), style].map(|style| body(choices, style).0);
    if plain == other {
        return None;
    }
    let text = format!("test('a', () => {{\n{plain}\n}})\ntest('b', () => {{\n{other}\n}})\n");
    let analysis = crate::analyze(&[("a.test.tsx", &text)]);
    let file = &analysis.files[0];
    let [a, b] = &file.tests[..] else { panic!("{:?} in\n{text}", file.exclusion) };
    assert_eq!((&a.exclusion, &b.exclusion), (&None, &None), "in\n{text}");
    Some((a.keys.alpha == b.keys.alpha, text))
}

fn check(choices: &[u8], style: Style, should_match: bool) -> Result<(), TestCaseError> {
    let (found, text) = matches(choices, style).ok_or(TestCaseError::reject("the same text"))?;
    prop_assert_eq!(found, should_match, "in\n{}", text);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn renaming_locals_keeps_alpha(choices in choices()) {
        check(&choices, Style { renamed: true, ..Style::default() }, true)?;
    }

    #[test]
    fn reformatting_keeps_alpha(choices in choices(), seed: u64) {
        check(&choices, Style { layout: Some(seed), ..Style::default() }, true)?;
    }

    #[test]
    fn erased_wrappers_keep_alpha(choices in choices(), seed: u64) {
        check(&choices, Style { types: Some(seed), ..Style::default() }, true)?;
    }

    #[test]
    fn all_three_together_keep_alpha(choices in choices(), layout: u64, types: u64) {
        let style = Style { renamed: true, layout: Some(layout), types: Some(types), change: None };
        check(&choices, style, true)?;
    }

    #[test]
    fn one_changed_literal_operator_member_or_order_changes_alpha(choices in choices(), place: Index) {
        let (_, places) = body(&choices, Style::default());
        check(&choices, Style { change: Some(place.index(places)), ..Style::default() }, false)?;
    }
}
