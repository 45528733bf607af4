"""Generated documents of any size: words follow Zipf's law, and each label favours some of its own."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

VOCABULARY = 400_000
OWN_WORDS = 40
OWN_SHARE = 0.15
BATCH = 10_000
ALPHABETS = {"latin": ("bdfgklmnprstvz", "aeiou"), "cyrillic": ("бвгдклмнпрстшж", "аеиоу")}


def spelt(number: int, alphabet: str) -> str:
    consonants, vowels = ALPHABETS[alphabet]
    word, number = "", number + 70
    while number:
        word += consonants[number % 14] + vowels[number // 14 % 5]
        number //= 70
    return word


def documents(
    count: int, labels: int, each: int, seed: int, alphabet: str = "latin"
) -> Iterator[tuple[str, list[int]]]:
    """Texts of 200 words with `each` labels. Where there are several, they are skewed and related, as subjects are."""
    words = np.array([spelt(number, alphabet) for number in range(VOCABULARY)], dtype=object)
    own = np.random.default_rng(0).integers(500, VOCABULARY // 4, (labels, OWN_WORDS))
    random = np.random.default_rng(seed)
    for start in range(0, count, BATCH):
        shape = (min(BATCH, count - start), 200)
        first = (labels * random.random((shape[0], 1)) ** (1 if each == 1 else 2)).astype(int)
        given = (first + random.integers(0, 30, (shape[0], each)) * np.arange(each)) % labels
        source = np.take_along_axis(given, random.integers(0, each, shape), axis=1)
        common = (VOCABULARY ** random.random(shape)).astype(int) - 1
        chosen = np.where(random.random(shape) < OWN_SHARE, own[source, random.integers(0, OWN_WORDS, shape)], common)
        yield from zip(map(" ".join, words[chosen].tolist()), given.tolist())


def tree(root: Path, files: int, widths: list[int], alphabet: str = "latin") -> None:
    """`root/tree` with folders branching by `widths`, and `root/inbox` with half as many new files."""
    folders = [Path()]
    for width in widths:
        folders = [folder / f"f{number}" for folder in folders for number in range(width)]
    for folder in [*(root / "tree" / folder for folder in folders), root / "inbox"]:
        folder.mkdir(parents=True)
    for number, (text, [label]) in enumerate(documents(files + files // 2, len(folders), 1, 1, alphabet)):
        folder = root / "tree" / folders[label] if number < files else root / "inbox"
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")


def corpus(path: Path, count: int, labels: int, seed: int) -> None:
    with path.open("w", encoding="utf-8") as out:
        for number, (text, given) in enumerate(documents(count, labels, 3, seed)):
            print(json.dumps({"id": number, "text": text, "labels": [f"L{label}" for label in given]}), file=out)
