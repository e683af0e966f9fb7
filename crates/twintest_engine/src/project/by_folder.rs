//! Finds what belongs to the folders above a path, in a time that does not grow with the others.

use std::path::is_separator;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) struct ByFolder<T>(FxHashMap<String, Vec<T>>);

impl<T: Copy + Ord> ByFolder<T> {
    /// What was given for `path` or for a folder above it, sorted and without repeats.
    pub(super) fn around(&self, path: &str) -> SmallVec<[T; 8]> {
        let above = path.match_indices(is_separator).map(|(end, _)| &path[..end]);
        let lists = above.chain([path]).filter_map(|folder| self.0.get(folder));
        let mut found: SmallVec<_> = lists.flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl<F: AsRef<str>, T> FromIterator<(F, T)> for ByFolder<T> {
    fn from_iter<I: IntoIterator<Item = (F, T)>>(items: I) -> Self {
        let mut lists = FxHashMap::<String, Vec<T>>::default();
        for (folder, item) in items {
            let folder = folder.as_ref().trim_end_matches(is_separator);
            lists.entry(folder.to_owned()).or_default().push(item);
        }
        ByFolder(lists)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_lead_to_a_path() {
        let items = [("/a/b", 3), ("/", 4), ("/a", 3), ("/a/b/c.ts", 1), ("/a/b/c", 0), ("/b", 2)];
        assert_eq!(ByFolder::from_iter(items).around("/a/b/c.ts")[..], [1, 3, 4]);
    }
}
