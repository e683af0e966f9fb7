//! Grouping by hash. Groups and their items keep the order of the input.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// All groups of items with an equal key.
pub(crate) fn partition<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> impl Iterator<Item = Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>, FxBuildHasher>::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values()
}

/// The groups of two or more. Few keys repeat, so an item that stands alone allocates nothing.
pub(crate) fn collisions<T, K: Hash + Eq + Copy>(
    items: impl IntoIterator<Item = (K, T)>,
) -> Vec<Vec<T>> {
    let items: Vec<(K, T)> = items.into_iter().collect();
    let mut repeats = FxHashMap::with_capacity_and_hasher(items.len(), FxBuildHasher);
    for (key, _) in &items {
        repeats.entry(*key).and_modify(|repeats| *repeats = true).or_insert(false);
    }
    if repeats.len() == items.len() {
        return Vec::new();
    }
    partition(items.into_iter().filter(|(key, _)| repeats[key]), |(key, _)| *key)
        .map(|group| group.into_iter().map(|(_, item)| item).collect())
        .collect()
}

/// The first item for each key.
pub(crate) fn unique<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(key(item))).collect()
}

/// Whether the items have more than one key among them.
pub(crate) fn varies<'a, T, K: PartialEq>(items: &'a [T], key: impl Fn(&'a T) -> K) -> bool {
    items.windows(2).any(|pair| key(&pair[0]) != key(&pair[1]))
}
