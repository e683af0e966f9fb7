//! A set of objects for searches of the heap, which are many and mostly small.

use super::ObjectId;

/// Ids are dense, so each has a mark, and emptying the set only changes which mark counts.
#[derive(Default)]
pub(crate) struct ObjectSet {
    marks: Vec<u32>,
    clears: u32,
}

impl ObjectSet {
    pub(crate) fn contains(&self, id: ObjectId) -> bool {
        self.marks.get(id.0 as usize) == Some(&(self.clears + 1))
    }

    /// Whether it is new.
    pub(crate) fn insert(&mut self, id: ObjectId) -> bool {
        let (index, mark) = (id.0 as usize, self.clears + 1);
        if index >= self.marks.len() {
            self.marks.resize((index + 1).next_power_of_two(), 0);
        }
        std::mem::replace(&mut self.marks[index], mark) != mark
    }

    pub(crate) fn clear(&mut self) {
        self.clears += 1;
    }
}
