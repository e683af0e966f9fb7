//! The 64-bit hash that every comparison rests on.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

/// A hash of code or of its surroundings. It prints as 16 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    pub fn of(bytes: impl AsRef<[u8]>) -> Key {
        Key(xxh3_64(bytes.as_ref()))
    }

    /// Appends `next`. Order matters, and so does appending zero.
    #[must_use]
    #[inline]
    pub fn then(self, next: impl Into<Key>) -> Key {
        // A folded multiply, as in wyhash: this runs once for each node of each test.
        let left = u128::from(self.0 ^ 0x2d35_8dcc_aa6c_78a5);
        let right = u128::from(next.into().0 ^ 0x8bb8_4b93_962e_acc9);
        let product = left * right;
        Key((product as u64) ^ (product >> 64) as u64)
    }
}

impl From<u64> for Key {
    fn from(number: u64) -> Key {
        Key(number)
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Key {
        Key::of(text)
    }
}

impl FromIterator<Key> for Key {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Key {
        keys.into_iter().fold(Key::default(), Key::then)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
