//! The languages that have a stop list and a stemmer, and which of them a text is in.

use super::fold;
use anyhow::{Result, bail};
use compact_str::CompactString;
use rust_stemmers::Algorithm as Common;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use snowball_stemmers_rs::Algorithm as Further;
use std::{borrow::Cow, sync::LazyLock};
use unicode_normalization::UnicodeNormalization;
use whatlang::Lang;

enum Algorithm {
    Common(Common),
    /// One that `rust-stemmers` lacks.
    Further(Further),
}

struct Support {
    lang: Lang,
    short_code: &'static str,
    stop_words: &'static str,
    algorithm: Algorithm,
}

macro_rules! supported {
    ($($lang:ident $short:literal $code:literal $source:ident $algorithm:ident,)*) => {
        [$(Support {
            lang: Lang::$lang,
            short_code: $short,
            stop_words: include_str!(concat!("../../stopwords/", $code, ".txt")),
            algorithm: Algorithm::$source($source::$algorithm),
        }),*]
    };
}

static SUPPORTED: [Support; 18] = supported![
    Eng "en" "eng" Common English,
    Nld "nl" "nld" Common Dutch,
    Ces "cs" "ces" Further Czech,
    Slk "sk" "slk" Further Czech,
    Deu "de" "deu" Common German,
    Fra "fr" "fra" Common French,
    Spa "es" "spa" Common Spanish,
    Ita "it" "ita" Common Italian,
    Por "pt" "por" Common Portuguese,
    Pol "pl" "pol" Further Polish,
    Rus "ru" "rus" Common Russian,
    Swe "sv" "swe" Common Swedish,
    Dan "da" "dan" Common Danish,
    Nob "no" "nob" Common Norwegian,
    Fin "fi" "fin" Common Finnish,
    Hun "hu" "hun" Common Hungarian,
    Ron "ro" "ron" Common Romanian,
    Tur "tr" "tur" Common Turkish,
];

/// A language, stored as its ISO 639-3 code. Words of an unsupported one are used as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Language(Lang);

impl Language {
    pub const ENGLISH: Language = Language(Lang::Eng);

    /// Takes an English name, a three-letter code, or the two-letter code of a supported language.
    pub fn parse(name: &str) -> Result<Language> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.trim());
        let by_short_code = SUPPORTED.iter().find(|support| is(support.short_code)).map(|support| support.lang);
        let by_name = || Lang::all().iter().copied().find(|lang| is(lang.code()) || is(lang.eng_name()));
        match by_short_code.or_else(by_name).or(is("norwegian").then_some(Lang::Nob)) {
            Some(lang) => Ok(Language(lang)),
            None => bail!("unknown language {name:?}; use `auto`, a name such as `german`, or a code such as `deu`"),
        }
    }

    /// With its confidence, from 0 to 1.
    pub(super) fn detect(text: &str) -> Option<(Language, f64)> {
        whatlang::detect(&text.nfc().collect::<String>()).map(|found| (Language(found.lang()), found.confidence()))
    }

    pub fn code(self) -> &'static str {
        self.0.code()
    }

    /// The ISO 639-1 code, where the language is supported.
    pub fn short_code(self) -> Option<&'static str> {
        self.position().map(|position| SUPPORTED[position].short_code)
    }

    pub fn name(self) -> &'static str {
        self.0.eng_name()
    }

    fn position(self) -> Option<usize> {
        SUPPORTED.iter().position(|support| support.lang == self.0)
    }

    /// This language's bit in what [`stop_lists_with`] returns.
    pub(super) fn bit(self) -> u32 {
        self.position().map_or(0, |position| 1 << position)
    }

    pub(super) fn stemmer(self) -> Option<Stemmer> {
        Some(match SUPPORTED[self.position()?].algorithm {
            Algorithm::Common(algorithm) => Stemmer::Common(rust_stemmers::Stemmer::create(algorithm)),
            Algorithm::Further(algorithm) => Stemmer::Further(snowball_stemmers_rs::Stemmer::create(algorithm)),
        })
    }
}

impl TryFrom<String> for Language {
    type Error = anyhow::Error;

    fn try_from(code: String) -> Result<Language> {
        Language::parse(&code)
    }
}

impl From<Language> for String {
    fn from(language: Language) -> String {
        language.code().to_owned()
    }
}

pub(super) enum Stemmer {
    Common(rust_stemmers::Stemmer),
    Further(snowball_stemmers_rs::Stemmer),
}

impl Stemmer {
    pub(super) fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        match self {
            Stemmer::Common(stemmer) => stemmer.stem(word),
            Stemmer::Further(stemmer) => stemmer.stem(word),
        }
    }
}

/// A bit for each language whose stop list holds this folded word.
pub(super) fn stop_lists_with(word: &str) -> u32 {
    static LISTS: LazyLock<FxHashMap<CompactString, u32>> = LazyLock::new(|| {
        let mut lists = FxHashMap::with_capacity_and_hasher(4096, Default::default());
        for (position, support) in SUPPORTED.iter().enumerate() {
            for word in uncommented_lines(support.stop_words).flat_map(str::split_whitespace) {
                *lists.entry(fold(word)).or_default() |= 1 << position;
            }
        }
        lists
    });
    LISTS.get(word).copied().unwrap_or(0)
}

pub(super) fn uncommented_lines(list: &str) -> impl Iterator<Item = &str> {
    list.split(['\n', '\r']).filter_map(|line| line.split('#').next())
}
