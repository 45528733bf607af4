//! When a file moves, when it is parked, when it stays, and what `explain` says about it.

use crate::support::{Sandbox, TOPICS, text};
use serde_json::Value;

const BOILERPLATE: &str = "Dear customer, thank you for contacting our service centre. This message is confidential \
    and intended only for the addressee. Our opening hours are Monday to Friday. Yours sincerely, the customer team.";

fn trained(folders: &[(&str, &str, u64)]) -> Sandbox {
    let sandbox = Sandbox::new();
    folders.iter().for_each(|(folder, topic, count)| sandbox.fill(&format!("tree/{folder}"), topic, *count));
    sandbox.run(&["train", "tree"]).ok();
    sandbox
}

#[test]
fn a_recipe_stays_though_there_are_only_two_folders() {
    for count in [3, 10, 60] {
        let sandbox = trained(&[("Bank", "bank", count), ("Shop", "shop", count)]);
        for seed in 0..5 {
            let answer = sandbox.answer(&text("recipe", seed));
            assert!(answer["folder"].is_null() && answer["reason"] == "unsure", "{answer}");
            assert_eq!(answer["guesses"].as_array().unwrap().len(), 2);
            assert_eq!(sandbox.answer(&text("shop", seed))["folder"], "Shop", "{count} a folder, seed {seed}");
        }
    }
}

#[test]
fn boilerplate_alone_stays_and_small_folders_still_get_their_files() {
    let sandbox = Sandbox::new();
    for (topic, count) in [("bank", 60), ("shop", 20), ("car", 20)] {
        (0..count).for_each(|seed| {
            sandbox.write(format!("tree/{topic}/{seed}.txt"), format!("{BOILERPLATE} {}", text(topic, seed)))
        });
    }
    sandbox.run(&["train", "tree"]).ok();
    assert_eq!(sandbox.answer(BOILERPLATE)["folder"], Value::Null);
    for topic in ["shop", "car"] {
        assert_eq!(sandbox.answer(&format!("{BOILERPLATE} {}", text(topic, 500)))["folder"], topic);
    }
}

#[test]
fn too_few_known_words_never_decide() {
    let sandbox = trained(&[("Bank", "bank", 40), ("Shop", "shop", 5)]);
    for body in ["", "the", "account", "xqzv wkjh pqrtm zzkv", "12 34"] {
        let answer = sandbox.answer(body);
        assert!(answer["folder"].is_null() && answer["reason"] == "too-few-words", "{body:?}: {answer}");
    }
}

#[test]
fn a_short_clear_note_moves() {
    let sandbox = Sandbox::trained();
    assert_eq!(
        sandbox.answer("The interest on the savings account was added to the balance; see the statement.")["folder"],
        "Bank"
    );
}

#[test]
fn surely_sport_is_parked_in_sport() {
    let sandbox = Sandbox::trained();
    let answer = sandbox.answer(&crate::support::either_sport());
    assert!(answer["folder"] == "Sport" && answer["parked"] == true, "{answer}");
    sandbox.run(&["explain", "probe/new.txt", "--model", "tree"]).ok().says("is parked in Sport").says("unsure");
}

#[test]
fn a_new_clients_invoice_goes_no_deeper_than_clients() {
    let invoice = |client: &str, number: u32| {
        format!(
            "Invoice {number}. Billed to {client}. Consulting services as agreed in the framework contract, {} hours at the \
             standard rate. Payment is due within thirty days by transfer, quoting the invoice number. Late payment \
             carries statutory charges. Goods and results remain our property until paid in full. Total {}.",
            number % 37,
            number * 13
        )
    };
    let clients = ["Alder Bakery", "Birch Motors", "Cedar Clinic", "Damson Press", "Elm Hotel"];
    for each in [4, 12] {
        let sandbox = Sandbox::new();
        for (client, first) in clients.iter().zip((100..).step_by(100)) {
            (first..first + each).for_each(|number| {
                sandbox.write(format!("tree/Clients/{client}/{number}.txt"), invoice(client, number))
            });
        }
        sandbox.fill("tree/Car", "car", 10);
        sandbox.run(&["train", "tree"]).ok();
        let stranger = sandbox.answer(&invoice("Fir Laundry", 901));
        assert!(stranger["folder"].is_null() || stranger["folder"] == "Clients", "{stranger}");
        assert_eq!(sandbox.answer(&invoice("Cedar Clinic", 902))["folder"], "Clients/Cedar Clinic", "{each} each");
    }
}

#[test]
fn chinese_and_hindi_folders_are_told_apart() {
    let chinese = [
        ["银行", "账户", "余额", "利息", "存款", "贷款", "转账"],
        ["医院", "医生", "处方", "病人", "检查", "药物", "手术"],
    ];
    let hindi = [
        ["बैंक ", "खाता ", "ब्याज ", "जमा ", "ऋण ", "शेष ", "भुगतान "],
        ["अस्पताल ", "दवा ", "रोगी ", "जाँच ", "इलाज ", "बुखार ", "चिकित्सक "],
    ];
    for topics in [chinese, hindi] {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
        let mut body = |topic: usize| (0..14).map(|_| topics[topic][random.usize(..7)]).collect::<String>();
        (0..20).for_each(|number| {
            sandbox.write(format!("tree/{}/{number}.txt", ["A", "B"][number % 2]), body(number % 2))
        });
        sandbox.run(&["train", "tree"]).ok();
        assert_eq!([0, 1].map(|topic| sandbox.answer(&body(topic))["folder"].clone()), ["A", "B"]);
    }
}

#[test]
fn every_method_and_weighting_sorts() {
    let sandbox = Sandbox::trained();
    let methods = ["knn", "centroid", "cfc", "bayes", "vote", "blend"].map(|method| ["--method", method]);
    let weightings = ["binary", "count", "tfidf", "bm25"].map(|weighting| ["--weighting", weighting]);
    for flags in methods.into_iter().chain(weightings).chain([
        ["--kernel", "rbf"],
        ["--kernel", "poly"],
        ["-idf", "--no-stemming"],
    ]) {
        sandbox.run(&["train", "tree", flags[0], flags[1]]).ok();
        assert_eq!(sandbox.answer(&text("tennis", 1))["folder"], "Sport/Tennis", "{flags:?}");
        assert_eq!(sandbox.answer(&text("recipe", 1))["folder"], Value::Null, "{flags:?}");
    }
}

#[test]
fn explained_words_are_spelt_as_written_and_add_up_to_the_score() {
    let sandbox = Sandbox::trained();
    sandbox.write("new.txt", format!("OVERDRAFTS and one Parcel. {}", text("bank", 1)));
    let explained = sandbox.run(&["explain", "new.txt", "--model", "tree", "--json"]).ok().json();
    let level = &explained["levels"][0];
    let words = level["words"].as_array().unwrap();
    let contribution = |word: &Value| word["contribution"].as_f64().unwrap();
    let of = |spelling: &str| contribution(words.iter().find(|word| word["word"] == spelling).unwrap());
    assert!(explained["folder"] == "Bank" && of("OVERDRAFTS") > 0.0 && of("Parcel") < 0.0);
    let sum = words.iter().map(contribution).sum::<f64>() + level["bias"].as_f64().unwrap();
    assert!((sum - level["score"].as_f64().unwrap()).abs() < 1e-4);
    assert!(explained["similar"][0]["file"].as_str().unwrap().starts_with("Bank/"));
}

/// A hundred folders, most of them tiny, with years, versions and a `Misc`.
#[test]
fn a_persons_own_tree_gets_no_wrong_move() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(4));
    let mut body = |folder: usize, seed: u64| {
        let own: String = (0..8)
            .map(|_| format!("{}{} ", ["ka", "lo", "mi", "nu", "po", "ra"][random.usize(..6)], folder * 7919 % 1000))
            .collect();
        format!("{own} {}", text(TOPICS[folder % 7].0, seed))
    };
    let path = |folder: usize| format!("{}/Subject {folder}", TOPICS[folder % 7].0);
    let size = |folder: usize| [1, 2, 3, 1, 2, 9][folder % 6];
    for folder in 0..99 {
        for number in 0..size(folder) {
            let year = if size(folder) > 3 { format!("/{}", 2020 + number % 3) } else { String::new() };
            let document = body(folder, (100 * folder + number) as u64);
            sandbox.write(format!("tree/{}{year}/{number}.txt", path(folder)), &document);
            if folder % 10 == 0 {
                sandbox.write(format!("tree/{}{year}/{number} final.txt", path(folder)), &document);
            }
        }
        sandbox.write(format!("inbox/{folder}.txt"), body(folder, 99_000 + folder as u64));
    }
    (0..7).for_each(|topic| sandbox.write(format!("tree/Misc/{topic}.txt"), text(TOPICS[topic].0, 7)));
    sandbox.write("inbox/99.txt", text("recipe", 1));
    sandbox.run(&["train", "tree"]).ok().says("Learnt 100 folders").says("need more examples");

    let mut reached = 0;
    for answer in sandbox.run(&["classify", "inbox", "--into", "tree", "--dry-run", "--json"]).ok().lines() {
        let folder: usize =
            answer["file"].as_str().unwrap().trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap();
        let Some(chosen) = answer["folder"].as_str() else { continue };
        let is_leaf = chosen == path(folder) && size(folder) >= 3;
        assert!(folder < 99 && (is_leaf || chosen == TOPICS[folder % 7].0), "{answer}");
        reached += usize::from(is_leaf);
    }
    assert!(reached >= 25, "{reached} of the 33 files whose folder is large enough");
}
