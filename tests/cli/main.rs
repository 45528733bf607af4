//! Tests of the real binary on real folders. One test program, so that it links once.

mod learning;
mod support;
