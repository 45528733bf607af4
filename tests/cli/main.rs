//! Tests of the real binary on real folders. One test program, so that it links once.

mod evaluating;
mod learning;
mod opensearch;
mod reviewing;
mod serving;
mod support;
mod tuning;
