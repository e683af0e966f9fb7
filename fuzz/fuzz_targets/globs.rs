//! Three lines: a glob to include, a glob to exclude, and the name of one more file.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.lines();
    let [include, exclude, name] = std::array::from_fn(|_| lines.next().unwrap_or_default());
    let test = serde_json::json!({ "include": [include], "exclude": [exclude] });
    let config = format!("export default {{ test: {test} }}");
    let name = format!("src/{}.test.ts", name.replace('/', "_"));
    let files = ["a.test.ts", "src/.hidden/b.spec.mjs", "src/é/__tests__/c.tsx", &name];
    let files = files.map(|path| (path, "")).into_iter();
    twintest_fuzz::analyze(files.chain([("vitest.config.ts", &*config)]));
});
