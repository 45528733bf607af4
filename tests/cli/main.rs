//! Tests of the real binary on real folders. One test program, so that it links once.

mod commands;
mod damage;
mod deciding;
mod evaluating;
mod housekeeping;
mod killing;
mod learning;
mod moving;
mod moving_across;
mod moving_inside;
mod opensearch;
mod reading;
mod reading_files;
mod reading_inbox;
mod reading_limits;
mod reading_pdf;
mod reviewing;
mod reviewing_keywords;
mod serving;
mod serving_safety;
mod serving_support;
mod suggesting;
mod support;
mod tuning;
mod undo;
mod watching;
