use super::*;
use crate::text::{Patterns, Terms, Text, TextRules, TextSettings, Words};

fn counts(bodies: &[&str], fields: impl Fn(&Terms) -> Fields) -> Counts {
    let texts: Vec<Text> = bodies.iter().map(|&body| body.into()).collect();
    let words = Words::of(&texts, &Patterns::default());
    let rules = TextRules::new(&TextSettings { language: "en".into(), ..Default::default() }, &words).unwrap();
    let terms = Terms::new(words, &rules);
    Counts::new(&terms, fields(&terms))
}

/// The ratio of `cat` to `dog` in the first document, which must have unit length.
fn ratio(weighting: Weighting) -> f32 {
    let counts = counts(&["cat cat cat dog", "dog fish"], |_| Fields::STEMS);
    let vectors = Space::fit(&counts, &[0, 1], None, weighting).vectors(&counts, &[0]);
    let [cat, dog] = vectors.row(0) else { panic!("two terms") };
    assert!((cat.value.hypot(dog.value) - 1.0).abs() < 1e-6);
    cat.value / dog.value
}

#[test]
fn each_weighting_follows_its_formula() {
    let ln = f32::ln;
    // The first document has 4 words and the mean is 3, so BM25's half-way count is 1.2 · (0.25 + 0.75 · 4/3) = 1.5.
    let bm25 = (3.0 / 4.5 * ln(2.0)) / (1.0 / 2.5 * ln(1.2));
    let tfidf = (1.0 + ln(3.0)) * (1.0 + ln(1.5));
    for (weighting, expected) in
        [(Weighting::Binary, 1.0), (Weighting::Count, 3.0), (Weighting::Tfidf, tfidf), (Weighting::Bm25, bm25)]
    {
        assert!((ratio(weighting) - expected).abs() < 1e-4, "{weighting:?}");
    }
}

#[test]
fn auto_favours_a_term_of_one_class_over_an_equally_common_one_of_both() {
    let counts = counts(&["bank letter", "bank", "shop letter", "shop"], |_| Fields::STEMS);
    let classes = Sparse::from_rows(2, [0, 0, 1, 1].map(|class| [Entry::new(class, 1.0)]));
    let vectors = Space::fit(&counts, &[0, 1, 2, 3], Some(&classes), Weighting::Auto).vectors(&counts, &[0]);
    // Smoothed, `bank` is spread 7 to 3, which is 0.881 bits; `letter` is spread evenly.
    let expected = ((1.02 - 0.881_291) / 0.02f32).sqrt();
    assert!((vectors.row(0)[0].value / vectors.row(0)[1].value - expected).abs() < 1e-3);
}

#[test]
fn auto_leaves_out_the_terms_that_no_class_has() {
    let counts = counts(&["bank letter", "shop", "letter volcano"], |_| Fields::STEMS);
    let classes = Sparse::from_rows(2, [Some(0), Some(1), None].map(|class| class.map(|class| Entry::new(class, 1.0))));
    let space = Space::fit(&counts, &[0, 1, 2], Some(&classes), Weighting::Auto);
    assert_eq!((space.features(), space.vectors(&counts, &[2]).row(0).len()), (3, 1));
}

#[test]
fn unknown_words_shorten_a_vector() {
    let counts = counts(&["river bank loans", "river bank fishing", "river bank volcano quartz"], Fields::for_folders);
    let vectors = Space::fit(&counts, &[0, 1], None, Weighting::Auto).vectors(&counts, &[0, 2]);
    let length = |row: usize| vectors.row(row).iter().map(|entry| entry.value * entry.value).sum::<f32>();
    assert!((length(0) - 1.0).abs() < 1e-5 && length(1) < 0.7);
}

#[test]
fn a_vector_is_the_same_alone_and_among_others() {
    let mut random = fastrand::Rng::with_seed(3);
    let body = |_| (0..60).map(|_| format!("w{} ", random.u16(..))).collect::<String>();
    let bodies: Vec<String> = (0..600).map(body).collect();
    let counts = counts(&Vec::from_iter(bodies.iter().map(String::as_str)), Fields::for_folders);
    let all = counts.rows.all_rows();
    let space = Space::fit(&counts, &all[..300], None, Weighting::Auto);
    let together = space.vectors(&counts, &all);
    assert!(all.iter().all(|&row| space.vectors(&counts, &[row]).row(0) == together.row(row as usize)));
}

#[test]
fn transposing_twice_and_the_dictionary_lose_nothing() {
    let mut random = fastrand::Rng::with_seed(5);
    let rows: Vec<Vec<Entry>> = (0..200)
        .map(|_| (0..50).map(|id| Entry::new(id, random.f32())).filter(|entry| entry.value > 0.5).collect())
        .collect();
    let matrix = Sparse::build((200, 50), 0, |(), number, row| row.extend(&rows[number]));
    assert!(matrix.transpose().transpose().iter().eq(rows.iter().map(Vec::as_slice)));

    let keys: Vec<u64> = (0..1000).map(|_| random.u64(..) & !1).collect();
    let dictionary = Dictionary::new(keys.clone());
    assert!(
        keys.iter().all(|&key| dictionary.keys()[dictionary.find(key).unwrap() as usize] == key
            && dictionary.find(key + 1).is_none())
    );
}
