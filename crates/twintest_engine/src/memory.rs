//! Measures what the summaries of a run hold on to.
//!
//! Bytes are those asked of the allocator, without its rounding. Each is in exactly one bucket.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::finding::Rewrite;
use crate::location::Location;
use crate::summary::{Details, Exclusion, FileSummary, Hook, Row, Suite, Tabulation, Test, Title};

/// The bytes that `files` retain, by the field that holds them.
pub fn retained_bytes(files: &[FileSummary]) -> BTreeMap<&'static str, usize> {
    let mut meter = Meter::default();
    for file in files {
        meter.file(file);
    }
    meter.buckets
}

#[derive(Default)]
struct Meter {
    buckets: BTreeMap<&'static str, usize>,
    /// The addresses of the shared paths that have been counted.
    paths: FxHashSet<*const u8>,
}

impl Meter {
    fn file(&mut self, file: &FileSummary) {
        self.add("file", size_of_val(file));
        self.add("spare", spare(&file.tests) + spare(&file.suites) + spare(&file.hooks));
        self.add("spare", spare(&file.tables));
        self.path(&file.path);
        file.exclusion.iter().for_each(|exclusion| self.exclusion(exclusion));
        file.tests.iter().for_each(|test| self.test(test));
        file.suites.iter().for_each(|suite| self.suite(suite));
        file.hooks.iter().for_each(|hook| self.hook(hook));
        file.tables.iter().for_each(|table| self.table(table));
    }

    fn test(&mut self, test: &Test) {
        self.split(
            size_of_val(test),
            &[
                ("title", size_of::<Title>()),
                ("location", size_of::<Location>()),
                ("body", size_of_val(&test.keys)),
                ("context", size_of_val(&test.context)),
                ("modifiers", size_of_val(&test.modifiers)),
            ],
        );
        if let Some(details @ Details { steps, conditions, .. }) = test.details.as_deref() {
            self.add(
                "details",
                size_of_val(details) + size_of_val(&**steps) + size_of_val(&**conditions),
            );
            self.add("spare", spare(steps) + spare(conditions));
        }
        self.heading(&test.title, &test.location, test.row.as_deref());
        if let Some(exclusion) = test.exclusion.as_deref() {
            self.add("exclusion", size_of_val(exclusion));
            self.exclusion(exclusion);
        }
    }

    fn suite(&mut self, suite: &Suite) {
        let parts = [("title", size_of::<Title>()), ("location", size_of::<Location>())];
        self.split(size_of_val(suite), &parts);
        self.heading(&suite.title, &suite.location, suite.row.as_deref());
    }

    fn hook(&mut self, hook: &Hook) {
        let parts = [
            ("location", size_of::<Location>()),
            ("body", size_of_val(&hook.keys)),
            ("modifiers", size_of_val(&hook.modifiers)),
        ];
        self.split(size_of_val(hook), &parts);
        self.path(&hook.location.path);
    }

    fn table(&mut self, table: &Tabulation) {
        let cells = |cells: &Vec<String>| {
            size_of_val(&**cells) + spare(cells) + cells.iter().map(String::capacity).sum::<usize>()
        };
        let (columns, rows) = (&table.preview.columns, &table.preview.rows);
        let rows = size_of_val(&**rows) + spare(rows) + rows.iter().map(cells).sum::<usize>();
        let rewrite = table.rewrite.as_ref().map_or(0, Rewrite::heap_size);
        self.add("tables", size_of_val(table) + cells(columns) + rows + rewrite);
    }

    /// What the title, place and row of a test or suite point to.
    fn heading(&mut self, title: &Title, location: &Location, row: Option<&Row>) {
        self.add("title", title.text.len());
        self.path(&location.path);
        if let Some(row) = row {
            self.add("row", size_of_val(row));
            row.location.iter().for_each(|location| self.path(&location.path));
        }
    }

    fn exclusion(&mut self, exclusion: &Exclusion) {
        self.add("exclusion", exclusion.detail.len());
        exclusion.location.iter().for_each(|location| self.path(&location.path));
    }

    fn path(&mut self, path: &Arc<Path>) {
        const REFERENCE_COUNTS: usize = 2 * size_of::<usize>();
        if self.paths.insert(Arc::as_ptr(path).cast()) {
            self.add("location", REFERENCE_COUNTS + size_of_val(&**path));
        }
    }

    /// Shares out a struct's own bytes. What no part claims is links, flags and padding.
    fn split(&mut self, mut size: usize, parts: &[(&'static str, usize)]) {
        for &(bucket, bytes) in parts {
            self.add(bucket, bytes);
            size -= bytes;
        }
        self.add("structure", size);
    }

    fn add(&mut self, bucket: &'static str, bytes: usize) {
        *self.buckets.entry(bucket).or_default() += bytes;
    }
}

fn spare<T>(list: &Vec<T>) -> usize {
    (list.capacity() - list.len()) * size_of::<T>()
}
