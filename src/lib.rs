//! docsort

pub mod cli;
pub mod corpus;
pub mod eval;
pub mod folders;
pub mod keywords;
pub mod measure;
pub mod progress;
pub mod rank;
pub mod read;
pub mod serve;
pub mod settings;
pub mod store;
pub mod system;
pub mod text;
pub mod vector;

/// TEMPORARY: lets the lead try values without a rebuild.
#[inline]
pub(crate) fn knob(name: &str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()
    });
    ALL.iter().find(|(k, _)| k == name).map_or(default, |(_, v)| *v)
}
mod libsvm;
