//! Evaluation, tuning and the report.
