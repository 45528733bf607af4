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
mod reviewing_keywords;
mod serving;
mod serving_safety;
mod serving_support;
mod support;
mod tuning;
mod undo;
mod watching;
