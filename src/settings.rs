//! Settings: flags, over `--config` or the nearby `svmconfig.toml`, over the defaults.

use crate::corpus::names::SETTINGS_FILE;
use crate::corpus::{Learning, records::Layout, tree::TreeRules};
use crate::rank::Job;
use crate::read::{self, ReadSettings};
use crate::store::Access;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use toml::{Table, Value};

const LARGEST_FILE: u64 = 1 << 20;
/// In a file, these are relative to it.
pub(crate) const PATHS: [&str; 3] = ["stop_list", "synonyms", "vocab"];
const CHOICES: [&str; 5] = ["method", "weighting", "kernel", "votes", "header"];

/// Everything in `svmconfig.toml`. Change one value with [`Settings::set`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Gives models and history their folder's group and mode, instead of keeping them to their owner.
    pub(crate) shared: bool,
    pub(crate) read: ReadSettings,
    pub(crate) folders: FolderSettings,
    pub(crate) keywords: KeywordSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderSettings {
    #[serde(flatten)]
    pub learning: Learning,
    #[serde(flatten)]
    pub rules: TreeRules,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeywordSettings {
    #[serde(flatten)]
    pub learning: Learning,
    #[serde(flatten)]
    pub layout: Layout,
    /// The vocabulary file; empty for none.
    pub vocab: PathBuf,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            shared: false,
            read: ReadSettings::default(),
            folders: FolderSettings { learning: Learning::for_job(Job::Folders), rules: TreeRules::default() },
            keywords: KeywordSettings {
                learning: Learning::for_job(Job::Keywords),
                layout: Layout::default(),
                vocab: PathBuf::new(),
            },
        }
    }
}

/// The table that holds a job's settings.
pub fn table_of(job: Job) -> &'static str {
    match job {
        Job::Folders => "folders",
        Job::Keywords => "keywords",
    }
}

/// The settings file that belongs to a tree or a corpus: in a folder, or beside a file.
pub fn file_near(subject: &Path) -> PathBuf {
    if subject.is_dir() { subject.join(SETTINGS_FILE) } else { subject.with_file_name(SETTINGS_FILE) }
}

impl Settings {
    /// The defaults, changed by the `svmconfig.toml` in this folder or beside this file, if there is one.
    pub fn near(subject: &Path) -> Result<Settings> {
        let file = file_near(subject);
        if file.exists() { Settings::read(&file) } else { Ok(Settings::default()) }
    }

    /// The defaults, changed by this file. An unknown key is an error.
    pub fn read(file: &Path) -> Result<Settings> {
        let attempt = || {
            let metadata = file.metadata()?;
            ensure!(metadata.is_file() && metadata.len() <= LARGEST_FILE, "it is not a file of at most 1 MB");
            let table: Table = read::decode(&std::fs::read(file)?).parse()?;
            let mut settings = Settings::default();
            for (name, value) in table {
                let Value::Table(table) = value else {
                    settings.assign(&name, value)?;
                    continue;
                };
                for (key, mut value) in table {
                    if let Some(path) =
                        value.as_str().filter(|path| PATHS.contains(&&*normal(&key)) && !path.is_empty())
                    {
                        value = file.with_file_name(path).to_string_lossy().as_ref().into();
                    }
                    settings.assign(&format!("{name}.{key}"), value)?;
                }
            }
            settings.validate().map(|()| settings)
        };
        attempt().with_context(|| format!("cannot use the settings in {}", file.display()))
    }

    /// Changes one setting, named as in the file: `shared`, `folders.method`, `read.ocr_pages`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        self.set_all([(key, value.into())])
    }

    /// Changes several, which need only agree with each other at the end.
    pub(crate) fn set_all<K: AsRef<str>>(&mut self, changes: impl IntoIterator<Item = (K, Value)>) -> Result<()> {
        let mut changed = self.clone();
        changes.into_iter().try_for_each(|(key, value)| changed.assign(key.as_ref(), value))?;
        changed.validate()?;
        *self = changed;
        Ok(())
    }

    fn assign(&mut self, key: &str, mut value: Value) -> Result<()> {
        let key = normal(key);
        let mut all = Value::try_from(&*self)?;
        let Some(slot) = key.split('.').try_fold(&mut all, |table, name| table.get_mut(name)) else {
            let name = key.rsplit('.').next().unwrap_or_default();
            let defaults = Table::try_from(Settings::default())?;
            let homes: Vec<String> = defaults
                .iter()
                .filter(|(_, table)| table.get(name).is_some())
                .map(|(home, _)| format!("[{home}]"))
                .collect();
            if homes.is_empty() {
                bail!("there is no setting `{key}`; remove it or mend its spelling");
            }
            bail!("there is no setting `{key}`; `{name}` belongs under {}", homes.join(" or "));
        };
        if let Some(choice) = value.as_str().filter(|_| CHOICES.iter().any(|name| key.ends_with(name))) {
            value = choice.to_lowercase().into();
        }
        *slot = value;
        *self = all.try_into().map_err(|error: toml::de::Error| anyhow!("`{key}` is wrong: {}", error.message()))?;
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        for learning in [&self.folders.learning, &self.keywords.learning] {
            learning.rank.validate()?;
            learning.text.fixed_language()?;
            learning.text.compiled_patterns()?;
        }
        Ok(())
    }

    pub(crate) fn learning(&self, job: Job) -> &Learning {
        match job {
            Job::Folders => &self.folders.learning,
            Job::Keywords => &self.keywords.learning,
        }
    }

    /// The sorting settings that differ from those in the tree's own file: what flags and `--config` changed.
    pub(crate) fn overrides_in(&self, tree: &Path) -> Result<Table> {
        let own = Table::try_from(Settings::near(tree).unwrap_or_default().folders)?;
        let mut given = Table::try_from(&self.folders)?;
        given.retain(|key, value| own.get(key) != Some(value));
        for (_, value) in given.iter_mut().filter(|(key, _)| PATHS.contains(&key.as_str())) {
            if let Some(path) = value.as_str().and_then(|path| std::path::absolute(path).ok()) {
                *value = path.to_string_lossy().as_ref().into();
            }
        }
        Ok(given)
    }

    /// All that shapes the text which a tree's file gives.
    pub(crate) fn reading(&self) -> impl Serialize {
        (&self.read, &self.folders.learning.text.language)
    }

    pub(crate) fn access(&self) -> Access {
        if self.shared { Access::Shared } else { Access::Owner }
    }

    /// A reader that does OCR in the language that the job's settings name, or else in `otherwise`.
    pub(crate) fn reader(&self, job: Job, otherwise: Option<crate::text::Language>) -> Result<read::Reader> {
        let language = self.learning(job).text.fixed_language()?.or(otherwise);
        Ok(read::Reader::new(&self.read, language.map(|language| language.code())))
    }
}

/// Keys are taken in any letter case, and spelt like their flags too.
pub(crate) fn normal(key: &str) -> String {
    key.to_lowercase().replace('-', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_file_holds_every_setting_at_its_default() {
        let sample: Table = include_str!("../svmconfig.toml").parse().unwrap();
        assert_eq!(sample, Table::try_from(Settings::default()).unwrap());
    }

    #[test]
    fn a_bad_setting_is_named_and_changes_nothing() {
        let mut settings = Settings::default();
        let mut refusal = |key, value: Value| settings.set(key, value).unwrap_err().to_string();
        assert!(refusal("folders.colour", 1.into()).contains("`folders.colour`"));
        assert!(refusal("c", 1.into()).contains("[folders] or [keywords]"));
        assert!(refusal("keywords.method", "magic".into()).contains("`keywords.method`"));
        assert!(refusal("folders.c", (-1).into()).contains("`c` is -1"));
        assert_eq!(settings, Settings::default());
    }
}
