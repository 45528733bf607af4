//! Tests of the real binary on real folders. One test program, so that it links once.

mod evaluating;
mod housekeeping;
mod killing;
mod learning;
mod moving;
mod moving_across;
mod moving_inside;
mod opensearch;
mod reviewing;
mod serving;
mod support;
mod tuning;
mod undo;
mod watching;
