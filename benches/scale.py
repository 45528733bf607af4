#!/usr/bin/env python3
"""Time every command and method on generated inputs, small and large. See docs/benchmarks.md."""

import argparse
import http.client
import json
import shutil
import subprocess
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import corpora
import generated
from timing import Run, run

METHODS = ["svm", "knn", "centroid", "cfc", "bayes", "vote", "blend"]
ROUNDS = 3
NEW_DOCUMENTS = (2000, 20_000)
Runs = dict[str, Run]


def middle(runs: Iterable[Run]) -> Run:
    """The median, since a first run may find its files on the disk and not in memory."""
    ordered = sorted(runs, key=lambda one: one.seconds)
    return ordered[len(ordered) // 2]


def tree_commands(binary: str, root: Path) -> Runs:
    tree, inbox, cache = root / "tree", root / "inbox", str(root / "cache")
    classify = ["classify", inbox, "--into", tree]
    commands: dict[str, list[object]] = {
        "train": ["train", tree],
        "train again": ["train", tree],
        "status": ["status", tree],
        "explain": ["explain", min(inbox.iterdir()), "--model", tree],
        "check": ["check", tree],
        "eval": ["eval", tree],
        "vectorize": ["vectorize", tree],
        "classify --dry-run": [*classify, "--dry-run"],
        "classify": [*classify],
        "log": ["log", inbox],
        "undo": ["undo", inbox],
        "cptrn": ["cptrn", root / "copy", "--from", tree],
        "clean": ["clean", tree, "--history"],
    }
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            runs[name].append(run(binary, *command, cache=cache)._replace(out=""))
        shutil.rmtree(root / "copy")
    return {name: middle(all_rounds) for name, all_rounds in runs.items()}


def generated_tree(binary: str, files: int, widths: list[int], alphabet: str = "latin") -> Runs:
    root = corpora.fresh("generated")
    generated.tree(root, files, widths, alphabet)
    return tree_commands(binary, root)


def generated_corpus(binary: str, documents: int, labels: int, methods: list[str], rounds: int = ROUNDS) -> Runs:
    root, commands = corpora.fresh("generated"), dict[str, list[object]]()
    generated.corpus(root / "train.jsonl", documents, labels, 1)
    for count in NEW_DOCUMENTS:
        generated.corpus(root / f"{count}.jsonl", count, labels, 2)
    model = ["--model", root / "m.trn"]
    for method in methods:
        commands[f"{method}: train"] = ["train", root / "train.jsonl", "--method", method, *model]
        for count in NEW_DOCUMENTS:
            commands[f"{method}: suggest {count}"] = ["suggest", "--corpus", root / f"{count}.jsonl", "--json", *model]
    return {name: middle(run(binary, *command) for _ in range(rounds)) for name, command in commands.items()}


def searches(binary: str, documents: int) -> Runs:
    root = corpora.fresh("generated")
    generated.tree(root, documents, [4, 5])
    generated.corpus(root / "train.jsonl", documents, 200, 1)
    subjects = {"a tree": root / "tree", "keywords": root / "train.jsonl"}
    return {f"{job} {name}": run(binary, job, path) for job in ("eval", "tune") for name, path in subjects.items()}


def show(*columns: Runs) -> None:
    """With two columns, also how many times more the second takes."""
    for name in columns[0]:
        runs = [column[name] for column in columns]
        cells = [f"{one.seconds:8.3f} s {one.megabytes:6.0f} MB" for one in runs]
        growth = f"x{runs[-1].seconds / runs[0].seconds:.1f} time  x{runs[-1].megabytes / runs[0].megabytes:.1f} memory"
        print(f"{name:24}", *cells, growth if len(runs) > 1 else "", flush=True)


def mixed(binary: str) -> None:
    """1,000 PDF and Word files from the `formats` corpus, then one more."""
    root, formats = corpora.fresh("generated"), corpora.DATA / "formats"
    files = [path for kind in ("pdf", "docx", "doc") for path in sorted((formats / kind).glob(f"*.{kind}"))]
    with_text = [path for path in files if Path(f"{path}.ref.txt").read_text(encoding="utf-8").strip()]
    for number, path in enumerate(islice(cycle(with_text), 1000)):
        (folder := root / "tree" / f"f{number % 5}").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / f"{number}{path.suffix}")
    train, cache = [binary, "train", root / "tree", "--json"], str(root / "cache")
    first = run(*train, cache=cache)
    shutil.copyfile(with_text[0], root / "tree" / "f0" / "new.pdf")
    again = run(*train, cache=cache)
    show({"train": first, f"again, {again.lines()[0]['read']} read": again})


def large_document(binary: str) -> None:
    root = corpora.fresh("generated")
    generated.tree(root, 100, [4])
    large = root / "inbox" / "large.txt"
    large.write_text("\n".join(text for text, _ in generated.documents(45_000, 4, 1, 3))[: 50 << 20])
    run(binary, "train", root / "tree")
    classify = run(binary, "classify", root / "inbox", "--into", root / "tree", "--dry-run")
    show(
        {"file2text": run(binary, "file2text", large), "tokenize": run(binary, "tokenize", large), "classify": classify}
    )


def threads(binary: str) -> None:
    root = corpora.fresh("generated")
    generated.tree(root, 30_000, [4, 5])
    generated.corpus(root / "train.jsonl", 30_000, 2000, 1)
    commands: dict[str, list[object]] = {
        "train a tree": ["train", root / "tree"],
        "classify --dry-run": ["classify", root / "inbox", "--into", root / "tree", "--dry-run"],
        "train keywords": ["train", root / "train.jsonl", "--model", root / "m.trn"],
        "suggest": ["suggest", "--corpus", root / "train.jsonl", "--model", root / "m.trn", "--json"],
    }

    # In turn, so that a slow spell of the machine falls on both.
    rounds = {
        name: [[run(binary, *command, "--threads", count) for count in (2, 1)] for _ in range(ROUNDS)]
        for name, command in commands.items()
    }
    show(*({name: middle(pair[side] for pair in pairs) for name, pairs in rounds.items()} for side in (0, 1)))


def over_http(binary: str) -> None:
    root = corpora.fresh("generated")
    generated.corpus(root / "train.jsonl", 40_000, 10_000, 1)
    run(binary, "train", root / "train.jsonl", "--model", root / "m.trn")
    command = [binary, "serve", "--model", str(root / "m.trn"), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            connection = http.client.HTTPConnection(urlsplit(json.loads(server.stdout.readline())["api"]).netloc)
            form, seconds = {"Content-Type": "application/x-www-form-urlencoded"}, []
            for text, _ in generated.documents(1000, 10_000, 3, 2):
                body, start = urlencode({"text": text}), time.perf_counter()
                connection.request("POST", "/v1/projects/m/suggest", body, form)
                assert json.load(connection.getresponse())["results"]
                seconds.append(time.perf_counter() - start)
            print(f"median request {1000 * median(seconds):.2f} ms")
        finally:
            server.terminate()


def main() -> None:
    jobs = {
        "small": lambda binary: show(generated_tree(binary, 30, [3])),
        "tree": lambda binary: show(*(generated_tree(binary, files, [4, 5]) for files in (10_000, 100_000))),
        "deep": lambda binary: show(generated_tree(binary, 10_000, [5, 5, 5, 2, 2])),
        "cyrillic": lambda binary: show(generated_tree(binary, 10_000, [4, 5], "cyrillic")),
        "methods": lambda binary: show(
            *(generated_corpus(binary, count, 2000, METHODS) for count in (10_000, 100_000))
        ),
        "huge": lambda binary: show(generated_corpus(binary, 2_000_000, 17_000, ["blend"], rounds=1)),
        "tune": lambda binary: show(*(searches(binary, count) for count in (3000, 30_000))),
        "mixed": mixed,
        "document": large_document,
        "threads": threads,
        "http": over_http,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--binary", default="target/release/docsort")
    args = parser.parse_args()
    for job in args.jobs:
        print(f"== {job}", flush=True)
        jobs[job](args.binary)


if __name__ == "__main__":
    main()
