//! Writes winning settings into a settings file, keeping its other lines and its comments.

use crate::rank::Job;
use crate::settings::{PATHS, Settings, normal, table_of};
use crate::store::{self, Access};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

/// The keys of the job's table in which `to` differs from `from`, with their new values.
pub fn changes(from: &Settings, to: &Settings, job: Job) -> Result<Table> {
    let table = |settings: &Settings| match job {
        Job::Folders => Table::try_from(&settings.folders),
        Job::Keywords => Table::try_from(&settings.keywords),
    };
    let from = table(from)?;
    Ok(table(to)?.into_iter().filter(|(key, value)| from.get(key) != Some(value)).collect())
}

/// A link to a settings file stays a link.
fn target(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

/// Fails as [`save`] would, for use before long work.
pub fn check_saveable(file: &Path) -> Result<()> {
    let is_read_only = file.metadata().is_ok_and(|found| found.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only; make it writable, or drop --save", file.display());
    store::stage_over(&target(file), Access::Owner, |_| Ok(())).map(drop)
}

/// Changes the file so that it gives these settings for this job.
pub fn save(file: &Path, settings: &Settings, job: Job) -> Result<()> {
    let attempt = || {
        let permissions = file.metadata().ok().map(|found| found.permissions());
        let (old, text) = match permissions {
            Some(_) => (Settings::read(file)?, crate::read::decode(&std::fs::read(file)?).into_owned()),
            None => (Settings::default(), String::new()),
        };
        let mut changes = changes(&old, settings, job)?;
        changes.insert("method".to_owned(), Value::try_from(settings.learning(job).rank.method)?);
        for (_, value) in changes.iter_mut().filter(|(key, _)| PATHS.contains(&key.as_str())) {
            *value = seen_from(file, Path::new(value.as_str().unwrap_or_default()))?.into();
        }
        let (text, target) = (edited(&text, table_of(job), changes)?, target(file));
        store::stage_over(&target, settings.access(), |out| out.write_all(text.as_bytes()))?.commit()?;
        permissions.map_or(Ok(()), |permissions| std::fs::set_permissions(&target, permissions))?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot save the settings in {}", file.display()))
}

/// A flag's path starts at the current folder, and a setting's at its file.
fn seen_from(file: &Path, path: &Path) -> Result<String> {
    let (file, path) = (std::path::absolute(file)?, std::path::absolute(path)?);
    let near = file.parent().and_then(|folder| path.strip_prefix(folder).ok());
    Ok(near.unwrap_or(&path).to_string_lossy().into_owned())
}

fn edited(text: &str, table: &str, changes: Table) -> Result<String> {
    let as_spelt = |table: &dyn TableLike, key: &str| {
        table.iter().map(|(spelt, _)| spelt).filter(|spelt| normal(spelt) == key).last().unwrap_or(key).to_owned()
    };
    let mut document: DocumentMut = text.parse()?;
    let name = as_spelt(document.as_table(), table);
    if !document.contains_key(&name) {
        // As text, so that the new table comes after any closing comments.
        let gap = if text.is_empty() { "" } else { "\n\n" };
        document = format!("{}{gap}[{name}]\n", text.trim_end()).parse()?;
    }
    let table = document[&name].as_table_like_mut().with_context(|| format!("`{name}` is not a table"))?;
    for (key, value) in changes {
        let (key, mut value) = (as_spelt(table, &key), value.to_string().parse::<toml_edit::Value>()?);
        match table.get_mut(&key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => _ = table.insert(&key, Item::Value(value)),
        }
    }
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_changes(text: &str) -> String {
        edited(text, "folders", toml::toml! { c = 2.5 }).unwrap()
    }

    #[test]
    fn only_the_changed_values_change_however_the_file_is_typed() {
        assert_eq!(with_changes(""), "[folders]\nc = 2.5\n");
        assert_eq!(with_changes("# mine"), "# mine\n\n[folders]\nc = 2.5\n");
        assert_eq!(
            with_changes("[Folders]\r\n# price\r\nC = 1 # why\r\n"),
            "[Folders]\r\n# price\r\nC = 2.5 # why\r\n"
        );
        assert_eq!(with_changes("folders.k = 3\n"), "folders.k = 3\nfolders.c = 2.5\n");
        assert_eq!(with_changes("folders = { c = 1.0 }\n"), "folders = { c = 2.5 }\n");
        assert_eq!(with_changes("[keywords]\nc = 1\n"), "[keywords]\nc = 1\n\n[folders]\nc = 2.5\n");
    }
}
