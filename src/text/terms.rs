//! Words to terms: case folding, each document's language, stop words, stems and synonyms.

use super::language::{Language, Stemmer, stop_lists_with};
use super::{Text, TextRules, Tokens, Words, general, scan::is_invisible};
use caseless::Caseless;
use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many of a document's words its language is judged by.
const LANGUAGE_SAMPLE: usize = 200;
/// Fewer function words of another language than this, and a document is in the corpus's language.
const FOREIGN_EVIDENCE: u32 = 8;
const PARALLEL_WORDS: usize = 1024;

/// A distinct word, in one language.
#[derive(Clone, Debug)]
pub struct Term {
    pub spelling: CompactString,
    pub folded: CompactString,
    pub stem: CompactString,
    /// The stem's hash, which stands for it from here on.
    pub hash: u64,
    dropped: bool,
}

impl Term {
    pub fn is_general(&self) -> bool {
        self.spelling.starts_with(general::OPENER)
    }
}

/// Documents as sequences of numbers into `terms`, without their stop words.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub terms: Vec<Term>,
    pub documents: Vec<Tokens>,
}

/// NFKC and case folding.
pub fn fold(word: &str) -> CompactString {
    if word.is_ascii() {
        let mut folded = CompactString::new(word);
        folded.make_ascii_lowercase();
        return folded;
    }
    // The Turkish dotted capital would otherwise keep a combining dot.
    let visible = word
        .chars()
        .filter(|&letter| !is_invisible(letter))
        .nfkc()
        .map(|letter| if letter == 'İ' { 'i' } else { letter });
    visible.default_case_fold().nfc().collect()
}

impl Words {
    /// A vote among some documents, chosen by their content so that their order does not matter.
    pub fn language(&self) -> Option<Language> {
        const VOTERS: usize = 32;
        const WORDS: usize = 100;
        let words =
            |document: usize| self.documents[document].body().iter().map(|&id| self.spellings[id as usize].as_str());
        let lot = |document| {
            (words(document).take(8).fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash)), document)
        };
        let mut voters: Vec<(u64, usize)> =
            (0..self.documents.len()).into_par_iter().with_min_len(4096).map(lot).collect();
        voters.par_sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| words(a.1).take(WORDS).cmp(words(b.1).take(WORDS)))
        });
        let vote = |&(_, document): &(u64, usize)| {
            let text: Vec<&str> =
                words(document).take(WORDS).filter(|word| word.starts_with(char::is_alphabetic)).collect();
            Language::detect(&text.join(" "))
                .map(|(language, confidence)| (language, text.len() as f64 * (0.05 + confidence)))
        };
        let votes: Vec<(Language, f64)> = voters.par_iter().take(VOTERS).filter_map(vote).collect();
        let total = |language: Language| votes.iter().filter(|vote| vote.0 == language).map(|vote| vote.1).sum::<f64>();
        votes.iter().map(|vote| vote.0).max_by(|&a, &b| total(a).total_cmp(&total(b)))
    }
}

impl Terms {
    pub fn of(texts: &[Text], rules: &TextRules) -> Terms {
        Terms::new(Words::of(texts, &rules.patterns), rules)
    }

    pub fn new(words: Words, rules: &TextRules) -> Terms {
        let Words { spellings, mut documents } = words;
        let analyser = Analyser::new(rules, rules.language);
        let (mut terms, stop_lists): (Vec<Term>, Vec<u32>) =
            spellings.into_par_iter().with_min_len(PARALLEL_WORDS).map(|spelling| analyser.term(spelling)).unzip();
        if rules.other_languages {
            let foreign = |tokens: &Tokens| foreign_language(tokens, rules.language, &terms, &stop_lists);
            let languages: Vec<_> = documents.par_iter().map(foreign).collect();
            let mut translations = FxHashMap::default();
            for (tokens, language) in documents.iter_mut().zip(languages) {
                let Some(language) = language else { continue };
                let (analyser, ids) = translations
                    .entry(language)
                    .or_insert_with(|| (Analyser::new(rules, language), FxHashMap::default()));
                for id in &mut tokens.ids {
                    *id = *ids.entry(*id).or_insert_with(|| {
                        terms.push(analyser.term(terms[*id as usize].spelling.clone()).0);
                        terms.len() as u32 - 1
                    });
                }
            }
        }
        let kept: Vec<bool> = terms.iter().map(|term| !term.dropped).collect();
        documents.par_iter_mut().for_each(|tokens| keep_only(tokens, &kept));
        Terms { terms, documents }
    }

    /// Equal for documents whose bodies give the same terms in the same order.
    pub fn fingerprints(&self) -> Vec<u64> {
        let hashes: Vec<u64> = self.terms.iter().map(|term| term.hash).collect();
        let fingerprint = |body: &mut Vec<u64>, tokens: &Tokens| {
            body.clear();
            body.extend(tokens.body().iter().map(|&id| hashes[id as usize]));
            xxh3_64_with_seed(bytemuck::cast_slice(body), 1)
        };
        self.documents.par_iter().map_init(Vec::new, fingerprint).collect()
    }
}

fn keep_only(tokens: &mut Tokens, kept: &[bool]) {
    tokens.in_name = tokens.name().iter().filter(|&&id| kept[id as usize]).count();
    // No branch: whether a word is a stop word cannot be predicted.
    let mut length = 0;
    for at in 0..tokens.ids.len() {
        let id = tokens.ids[at];
        tokens.ids[length] = id;
        length += usize::from(kept[id as usize]);
    }
    tokens.ids.truncate(length);
}

/// Identifying every document would cost more than all the rest, so only those are asked about
/// in which another language's function words far outnumber the corpus's.
fn foreign_language(tokens: &Tokens, usual: Language, terms: &[Term], stop_lists: &[u32]) -> Option<Language> {
    let sample = &tokens.body()[..tokens.body().len().min(LANGUAGE_SAMPLE)];
    let lists = || sample.iter().map(|&id| stop_lists[id as usize]);
    let usual_bit = usual.bit();
    let needed = FOREIGN_EVIDENCE.max(2 * lists().filter(|lists| lists & usual_bit != 0).count() as u32);
    let outnumbers = |bits: u32| lists().filter(|lists| lists & bits != 0).count() as u32 >= needed;
    if !outnumbers(u32::MAX) || !(0..u32::BITS).any(|bit| outnumbers(1 << bit)) {
        return None;
    }
    let text: Vec<&str> = sample.iter().map(|&id| terms[id as usize].folded.as_str()).collect();
    Language::detect(&text.join(" ")).map(|(language, _)| language).filter(|language| outnumbers(language.bit()))
}

struct Analyser<'a> {
    rules: &'a TextRules,
    stop_bit: u32,
    stemmer: Option<Stemmer>,
    synonyms: FxHashMap<CompactString, CompactString>,
}

impl<'a> Analyser<'a> {
    fn new(rules: &'a TextRules, language: Language) -> Self {
        let stemmer = language.stemmer().filter(|_| rules.stemming);
        let stop_bit = if rules.stop_words { language.bit() } else { 0 };
        let mut analyser = Analyser { rules, stop_bit, stemmer, synonyms: FxHashMap::default() };
        analyser.synonyms =
            rules.synonyms.iter().map(|(word, first)| (analyser.stem(word), analyser.stem(first))).collect();
        analyser
    }

    fn stem(&self, folded: &str) -> CompactString {
        match &self.stemmer {
            Some(stemmer) if !folded.bytes().any(|byte| byte.is_ascii_digit() || byte == b'<') => {
                stemmer.stem(folded).into()
            }
            _ => folded.into(),
        }
    }

    /// The term, and the stop lists that hold it.
    fn term(&self, spelling: CompactString) -> (Term, u32) {
        let folded = fold(&spelling);
        let stop_lists = stop_lists_with(&folded);
        let dropped =
            folded.is_empty() || stop_lists & self.stop_bit != 0 || self.rules.own_stop_words.contains(folded.as_str());
        let stem = self.stem(&folded);
        let stem = self.synonyms.get(&stem).cloned().unwrap_or(stem);
        (Term { hash: xxh3_64(stem.as_bytes()), spelling, folded, stem, dropped }, stop_lists)
    }
}
