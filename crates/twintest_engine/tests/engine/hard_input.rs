//! Heavy and damaged files. None may crash a run, or hide the duplicate in the file next to it.

use twintest_engine::rules::Rule;
use twintest_engine::{FileSummary, Reason};

/// The summary of `text`, analyzed beside a healthy pair of twins.
#[track_caller]
fn survive(text: &str) -> FileSummary {
    let healthy = twins("expect([2, 1].sort()).toEqual([1, 2])");
    let mut analysis = crate::analyze(&[("a.test.ts", &healthy), ("b.test.ts", text)]);
    let mut duplicates = analysis.findings.iter().filter(|it| it.rule == Rule::DuplicateTest);
    assert!(duplicates.any(|it| it.participants[0].file == 0), "the healthy pair is lost");
    let summary = analysis.files.remove(1);
    assert_ne!(reason(&summary), Some(Reason::InternalError), "{:?}", summary.exclusion);
    summary
}

fn reason(file: &FileSummary) -> Option<Reason> {
    file.exclusion.as_ref().map(|why| why.reason)
}

fn twins(body: &str) -> String {
    format!("test('one', () => {{ {body} }})\ntest('two', () => {{ {body} }})\n")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn has_twins(file: &FileSummary) -> bool {
    let [.., a, b] = &file.tests[..] else { return false };
    a.identity().is_some() && a.identity() == b.identity()
}

const NESTINGS: [[&str; 2]; 11] = [
    ["[", "]"],
    ["({ a: ", " })"],
    ["f(", ")"],
    ["() => ", ""],
    ["!", ""],
    ["a = ", ""],
    ["a ? 0 : ", ""],
    ["`${", "}`"],
    ["", " + 1"],
    ["", ".trim()"],
    ["[']', ", "]"],
];

fn nested([before, after]: [&str; 2], depth: usize) -> String {
    format!("expect({}a{}).toBe(1)", before.repeat(depth), after.repeat(depth))
}

#[test]
fn deep_code_is_compared() {
    for nesting in NESTINGS {
        assert!(has_twins(&survive(&twins(&nested(nesting, 500)))), "{nesting:?}");
    }
}

#[test]
fn code_past_the_nesting_limit_is_refused() {
    for nesting in NESTINGS {
        let file = survive(&nested(nesting, 2_100));
        assert_eq!(reason(&file), Some(Reason::TooDeep), "{nesting:?}");
    }
}

#[test]
fn code_too_deep_for_a_workers_stack_is_refused() {
    assert_eq!(reason(&survive(&nested(["[']', ", "]"], 40_000))), Some(Reason::TooDeep));
    assert_eq!(reason(&survive(&"(".repeat(600_000))), Some(Reason::FileTooLarge));
}

#[test]
fn a_parse_that_backtracks_without_end_is_refused() {
    let file = survive(&format!("{}1{}", "a<(b=".repeat(40), ")".repeat(40)));
    assert_eq!(reason(&file), Some(Reason::TooDeep));
}

#[test]
fn size_is_limited_and_a_count_of_brackets_is_not() {
    assert_eq!(reason(&survive(&" ".repeat(8 << 20))), Some(Reason::FileTooLarge));
    let flat = format!("/* {} */\n", format!("[{}]", "()".repeat(600)).repeat(1_000));
    assert!(has_twins(&survive(&(flat + &twins("expect(f()).toBe(1)")))));
}

#[test]
fn a_sequence_in_parentheses_is_valid_in_jsx() {
    let analysis = crate::analyze(&[("a.test.tsx", &twins("expect(<p>{(a, b)}</p>).toBe(1)"))]);
    assert!(has_twins(&analysis.files[0]));
}

#[test]
fn damaged_files_are_named() {
    for text in ["test('cut short', () => { expect(", "<<<<<<< ours\n=======\n>>>>>>> theirs", "\0"]
    {
        assert_eq!(reason(&survive(text)), Some(Reason::SyntaxError), "{text}");
    }
}

#[test]
fn endless_registration_ends_in_a_test_that_is_left_out() {
    let table = "describe.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])('%i', (n) => {\n";
    // A long title uses up the budget sooner.
    let test = "test(title, () => f(n))\n";
    for text in [
        format!("{}{test}{}", table.repeat(12), "})\n".repeat(12)),
        format!("for (let n = 0; ; n++) {test}"),
        format!("function add(n) {{ {test} add(n + 1); add(n) }}\nadd(0)"),
        format!("describe(title, () => {{ {} }})", "test('t', () => f())\n".repeat(1_000)),
    ] {
        let file = survive(&format!("const title = 'x'.repeat(99_999)\n{text}"));
        assert!(file.tests.len() < 1_000 && file.tests.iter().any(|it| !it.comparable()), "{text}");
    }
}

#[test]
fn a_value_that_explodes_is_not_worked_out() {
    let values =
        "const text = 'x'.repeat(99_999)\nconst texts = Array(5_000).fill(text)\nconst d0 = [1]\n";
    let doubling = lines(60, |at| format!("const d{} = [d{at}, d{at}]", at + 1));
    for title in [
        "text.replaceAll('x', text)",
        "texts.join(text)",
        "JSON.stringify(texts)",
        "JSON.stringify(d60)",
        "`${d60}`",
        "Array(50_000).fill(texts).flat().length",
    ] {
        let file = survive(&format!("{values}{doubling}test({title}, () => f())"));
        assert!(file.tests.iter().all(|test| !test.title.known), "{title}");
    }
}

#[test]
fn statements_that_each_make_a_large_value_leave_the_tests_alone() {
    let copies = lines(2_000, |at| format!("const copy{at} = [...large], own{at} = Array(99_999)"));
    let text =
        format!("const large = Array(99_999).fill(0)\n{copies}{}", twins("expect(f()).toBe(1)"));
    assert_eq!(survive(&text).tests.len(), 2);
}

#[test]
fn long_chains_and_cycles_of_bindings_get_their_keys() {
    const LAST: usize = 3_000;
    let links: [fn(usize) -> String; 4] = [
        |at| format!("const v{} = {{ v{at} }}", at + 1),
        |at| format!("const v{} = [v{at}, v{at}]", at + 1),
        |at| format!("const v{} = v{at}.next(v{at})", at + 1),
        |at| format!("function v{}() {{ return v{at}() + v{LAST}() }}", at + 1),
    ];
    for link in links {
        let text = format!(
            "const v0 = start()\n{}{}",
            lines(LAST, link),
            twins(&format!("expect(v{LAST}).toBe(1)"))
        );
        let file = survive(&text);
        // The check for shared state cannot follow that many calls, and says so.
        let limit = link(0).starts_with("function").then_some(Reason::EvaluationLimit);
        assert_eq!(file.tests[0].exclusion.as_ref().map(|why| why.reason), limit, "{}", link(0));
        assert_eq!(file.tests[0].keys.alpha, file.tests[1].keys.alpha, "{}", link(0));
    }
}

#[test]
fn a_test_with_too_many_fixtures_or_changed_classes_is_left_out() {
    let extended = lines(600, |at| format!("const t{} = t{at}.extend({{ f{at}: 1 }})", at + 1));
    let subclasses = lines(600, |at| format!("class C{} extends C{at} {{}}", at + 1));
    let inputs = [
        (format!("const t0 = test\n{extended}t600('a', () => f())"), Reason::EvaluationLimit),
        (format!("class C0 {{}}\n{subclasses}test('a', () => f(new C600()))"), Reason::ClassLimit),
    ];
    for (text, limit) in inputs {
        assert_eq!(survive(&text).tests[0].exclusion.as_ref().map(|why| why.reason), Some(limit));
    }
}

#[test]
fn the_names_of_a_huge_pattern_stay_apart() {
    let pattern = format!("const {{ {} }} = load()\n", lines(1_000, |at| format!("k{at},")));
    let other = "test('other', () => { expect(k2).toBe(1) })\n";
    let file = survive(&(pattern + other + &twins("expect(k1).toBe(1)")));
    assert!(has_twins(&file));
    assert_ne!(file.tests[0].keys.alpha, file.tests[1].keys.alpha);
}

#[test]
fn tests_on_one_long_line_have_their_columns() {
    let test = "test('é😀', () => f());";
    let file = survive(&test.repeat(1_000));
    let width = test.encode_utf16().count() as u32;
    assert!(
        file.tests
            .iter()
            .map(|it| it.location.start.column)
            .eq((0..1_000).map(|at| 1 + at * width))
    );
}

/// The hooks of a file that calls a helper through an index with `width` other modules.
fn hooks_through_index(width: usize) -> usize {
    let index = lines(width, |at| format!("export * from './m{at}'")) + "export * from './db'";
    let helper =
        "import { beforeEach } from 'vitest'\nexport function useDb() { beforeEach(seed) }";
    let test = "import { useDb } from './index'\nuseDb()\ntest('a', () => { expect(a).toBe(1) })";
    let files = [("index.ts", &*index), ("db.ts", helper), ("a.test.ts", test)];
    crate::analyze(&files).files[0].hooks.len()
}

#[test]
fn the_index_of_a_whole_product_is_not_searched_for_helpers() {
    assert_eq!(hooks_through_index(99), 1);
    assert_eq!(hooks_through_index(100), 0);
}

#[test]
fn a_type_with_thousands_of_parameters_leaves_tests_comparable() {
    let overloads = lines(20_000, |index| format!("<T{index}>(value: T{index}): T{index}"));
    let declarations = format!("interface Pipe {{ {overloads} }}\nconst rows = [1]\n");
    assert!(has_twins(&survive(&(declarations + &twins("expect(sum(rows)).toBe(1)")))));
}
