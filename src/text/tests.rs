use super::*;

fn stems_with(text: &str, settings: &TextSettings) -> Vec<String> {
    let words = Words::of(&[text.into()], &settings.compiled_patterns().unwrap());
    let rules = TextRules::new(settings, &words).unwrap();
    stems_of(&Terms::new(words, &rules), 0)
}

fn stems_of(terms: &Terms, document: usize) -> Vec<String> {
    terms.documents[document].body().iter().map(|&id| terms.terms[id as usize].stem.to_string()).collect()
}

fn stems(text: &str, language: &str) -> Vec<String> {
    stems_with(text, &TextSettings { language: language.into(), ..Default::default() })
}

#[test]
fn function_words_go_and_topics_stay() {
    assert_eq!(stems("The bills for the COMPUTERS aren't paid", "en"), ["bill", "comput", "paid"]);
}

#[test]
fn composed_decomposed_and_ligatures_give_the_same_terms() {
    assert_eq!(stems("Ertra\u{308}ge ﬁnden Stra\u{ad}ße", "de"), stems("Erträge finden STRASSE", "de"));
}

#[test]
fn hindi_words_stay_whole_and_chinese_gives_pairs() {
    assert_eq!(stems("बिजली क्षेत्र", "hindi"), ["बिजली", "क्षेत्र"]);
    assert_eq!(stems("银行账单，钱", "cmn"), ["银行", "行账", "账单", "钱"]);
}

#[test]
fn general_terms_are_added() {
    let general =
        |text| stems(text, "en").into_iter().filter(|stem| stem.starts_with('<')).collect::<Vec<_>>().join(" ");
    assert_eq!(general("due 2023-04-01"), "<date> <year>");
    assert_eq!(general("1. 4. 2023, or March 3rd"), "<date> <year> <date>");
    assert_eq!(general("$1,999.50 or 45,00 € or 120 Kč"), "<price> <price> <price>");
    assert_eq!(general("https://www.example.org, www.example.org, post@example.org"), "<url> <url> <mail>");
    assert_eq!(general("version 1.2.3, 12 marketing staff, 5 EUROPEANS, a@b"), "");
}

#[test]
fn the_corpus_decides_for_short_texts_and_long_ones_decide_for_themselves() {
    let english = "The council has agreed that the new bridge over the river will be built in the spring, and that \
        the houses which stand in its way are to be bought from their owners. ";
    let german = "Der Rat hat beschlossen, dass die neue Brücke über den Fluss im Frühling gebaut wird und dass die \
        Häuser, die ihr im Weg stehen, von den Eigentümern gekauft werden.";
    let long = english.repeat(9);
    let words = Words::of(&[long.as_str().into(), german.into(), "die castings".into()], &Patterns::default());
    let rules = TextRules::new(&TextSettings::default(), &words).unwrap();
    let terms = Terms::new(words, &rules);
    assert_eq!(rules.language, Language::ENGLISH);
    assert_eq!(stems_of(&terms, 1), stems(german, "de"));
    assert_eq!(stems_of(&terms, 2), ["die", "cast"]);
}

#[test]
fn own_lists_and_patterns_apply() {
    let folder = tempfile::tempdir().unwrap();
    let (stop_list, synonyms) = (folder.path().join("stop"), folder.path().join("same"));
    std::fs::write(&stop_list, "\u{feff}Regards # sign-off\r\n").unwrap();
    std::fs::write(&synonyms, "car, automobile\n").unwrap();
    let patterns = [("plate".to_owned(), r"\d[A-Z]{2}".to_owned())].into();
    let settings = TextSettings { language: "en".into(), stop_list, synonyms, patterns, ..Default::default() };
    assert_eq!(stems_with("automobiles 4AB regards", &settings), ["car", "4ab", "<plate>"]);
}

#[test]
fn ascii_words_are_the_runs_of_letters_and_digits_and_no_text_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..60)).map(|_| random.char('\0'..='\x7f')).collect();
        let mut found = Vec::new();
        scan::scan(&text, |word| found.extend((!word.starts_with('<')).then(|| word.to_owned())));
        let expected: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1).collect();
        assert_eq!(found, expected);

        let pieces = ["1", "20", ".", "-", " ", "€", "@", "é", "\u{308}", "银", "May", "://", "\u{a0}", "İ", "Kč", "x"];
        let text: String = (0..20).map(|_| pieces[random.usize(..pieces.len())]).collect();
        scan::scan(&text, |word| assert!(!word.is_empty()));
    }
}

#[test]
fn decomposed_accents_do_not_change_the_language() {
    use unicode_normalization::UnicodeNormalization;
    for text in
        ["Příliš žluťoučký kůň úpěl ďábelské ódy", "Grüße für Köln", "Été à la forêt", "Bees in the café garden"]
    {
        let decomposed: String = text.nfd().collect();
        let language = |text: &str| Words::of(&[text.into()], &Patterns::default()).language();
        assert_eq!(language(&decomposed), language(text), "{text}");
    }
}
