//! A slice of numbers that is either built in memory or used straight from a stored file.

use bytemuck::Pod;
use memmap2::Mmap;
use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Array<T> {
    Owned(Vec<T>),
    /// The range is aligned for `T` and inside the map.
    Mapped(Arc<Mmap>, Range<usize>),
}

impl<T: Pod> Array<T> {
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        match self {
            Array::Owned(items) => items,
            Array::Mapped(..) => {
                *self = Array::Owned(self.to_vec());
                self.to_mut()
            }
        }
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Array::Owned(items) => items,
            Array::Mapped(map, range) => bytemuck::cast_slice(&map[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Array::Owned(items)
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Array::Owned(items.into_iter().collect())
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Array::Owned(Vec::new())
    }
}
