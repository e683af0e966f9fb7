//! The first line is the title of a table, and the rest is its rows.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (title, rows) = input.split_once('\n').unwrap_or((input, "[1, 'a'], { a: { b: [1] } }"));
    let title = serde_json::Value::from(title);
    let tables = ["test.each", "test.for", "describe.each"];
    let text = tables.map(|table| format!("{table}([{rows}\n])({title}, () => {{}})\n")).concat();
    twintest_fuzz::analyze([("a.test.ts", &*text)]);
});
