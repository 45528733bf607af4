//! Times the library: `cargo bench --bench library -- TREE MODEL TEXTS`, where TREE is trained, MODEL is a keyword
//! model, and TEXTS is a folder of documents.

use docsort::read::{ReadSettings, Reader};
use docsort::{Keywords, Limit, Result, Settings, Tree};
use std::{path::PathBuf, time::Instant};

fn main() -> Result<()> {
    docsort::read::serve_if_worker();
    let paths: Vec<PathBuf> =
        std::env::args_os().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from).collect();
    let [tree, model, texts] = &paths[..] else {
        println!("usage: cargo bench --bench library -- TREE MODEL TEXTS");
        return Ok(());
    };
    let reader = Reader::new(&ReadSettings::default(), None);
    let texts: Vec<String> =
        texts.read_dir()?.filter_map(|file| Some(reader.read(&file.ok()?.path()).ok()?.text)).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let (tree, keywords) = (Tree::open(tree, &Settings::default())?, Keywords::open(model)?);
    time("Tree::judge", &texts, |texts| tree.judge(texts).map(drop))?;
    time("Keywords::suggest", &texts, |texts| keywords.suggest(texts, Limit::default()).map(drop))
}

fn time(name: &str, texts: &[&str], call: impl Fn(&[&str]) -> Result<()>) -> Result<()> {
    for (manner, batch) in [("one by one", 1), ("together", texts.len().max(1))] {
        let start = Instant::now();
        texts.chunks(batch).try_for_each(&call)?;
        println!("{name}, {manner}: {:.1} µs a text", 1e6 * start.elapsed().as_secs_f64() / texts.len() as f64);
    }
    Ok(())
}
