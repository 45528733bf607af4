"""Works through the sample on the review page, by keyboard alone.

Run it in a trained copy of testsets/sample, with the page's address. Screenshots go to $DOCSORT_TEST_SCREENSHOTS.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=document.title=1>"


def press(*keys):
    for key in keys:
        page.keyboard.press(key)


def sees(selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def screenshot(name):
    if folder := os.environ.get("DOCSORT_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def inbox():
    sees("#inbox-summary", "10 files")
    sees("#file-name", "document-006.txt")
    press("End", "ArrowUp", "ArrowUp")
    expect(page.locator("#file-text mark").first).to_be_visible()
    screenshot("review")
    press("Home", "Enter")
    sees("#message", "Filed document-006.txt in Home/Repairs")
    assert Path("tree/Home/Repairs/document-006.txt").exists()
    press("u")
    sees("#file-name", "document-006.txt")
    assert Path("inbox/document-006.txt").exists()

    press("ArrowDown", "f")
    page.keyboard.type("mon")
    screenshot("picker")
    page.keyboard.type(" ta\n")
    sees("#message", "Filed document-008.txt in Money/Tax")
    assert Path("tree/Money/Tax/document-008.txt").exists()
    press("Shift+R")
    sees("#message", "Learnt 7 folders from 57 documents")
    press("u")
    sees("#inbox-summary", "10 files")


def keywords():
    press("w")
    sees("#keywords-summary", "0 of 10 documents")
    press("n")
    page.keyboard.insert_text(Path("keywords/new.txt").read_text())
    expect(page.locator("#labels .choice")).to_have_count(10)
    press("Escape", "1", "2", "3", "2", "a")
    page.keyboard.type("touri\n")
    expect(page.locator("#labels [aria-checked=true]")).to_have_count(3)
    screenshot("keywords")
    press("Enter")
    sees("#message", "Saved 3 keywords")
    assert len(json.loads(Path("saved.jsonl").read_text())["labels"]) == 3

    with page.expect_file_chooser() as chooser:
        press("o")
    chooser.value.set_files("inbox/scan-001.pdf")
    sees("#document-text", "kWh")
    dropped = "(d = new DataTransfer(), d.items.add(new File(['Rivers flood'], 'a.txt')), d)"
    page.dispatch_event("#keywords", "drop", {"dataTransfer": page.evaluate_handle(dropped)})
    sees("#document-text", "Rivers flood")

    press("Home")
    expect(page.locator("#add-label")).to_be_enabled()
    press("a")
    page.keyboard.type("water\n")
    expect(page.locator("#save")).to_be_enabled()
    press("Enter")
    sees("#keywords-summary", "1 of 10")
    page.reload()
    sees("#document-name", "document-008.txt")
    with page.expect_download() as download:
        press("e")
    assert "inbox/document-006.txt" in Path(download.value.path()).read_text()


def odd_and_many_files():
    shutil.rmtree("inbox")
    Path("inbox").mkdir()
    press("i")
    sees("#inbox-empty", "Nothing is waiting")
    screenshot("empty")

    Path(f"inbox/{MARKUP}\u202e.txt").write_text(f"Dear reader, {MARKUP}")
    statement = " ".join(path.read_text() for path in Path("tree/Money/Bank").glob("*.txt"))
    for number in range(5000):
        Path(f"inbox/s{number:04}.txt").write_text(f"{statement[:600]} {number}")
    page.reload()
    expect(page.locator("#sure-count")).to_have_text("Accept 5,000 sure files", timeout=120_000)
    sees("#file-name", MARKUP + "\\u{202e}")
    sees("#file-text", MARKUP)
    assert page.locator("main img").count() == 0 and page.locator(".row:visible").count() < 50
    press("End", "Enter", "Enter")
    sees("#message", "Filed s4998.txt")
    press("Shift+A")
    expect(page.locator("#message")).to_have_text("Filed 4,998 files.", timeout=120_000)
    sees("#inbox-summary", "1 file ")


def errors():
    next(Path("inbox").glob("*.txt")).write_text("Changed since it was listed.")
    press("f", "Enter")
    sees("#message.error", "changed")
    screenshot("error")
    page.context.set_offline(True)
    press("u")
    sees("#message.error", "does not answer")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))
    page = browser.new_page(viewport={"width": 1200, "height": 720})
    expect.set_options(timeout=30_000)
    faults, requests = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    # Playwright takes a moment to start catching file dialogs.
    page.on("filechooser", lambda _: None)
    page.goto(sys.argv[1])
    try:
        for part in (inbox, keywords, odd_and_many_files, errors):
            part()
    finally:
        screenshot("last")
        assert not faults, faults
    assert all(url.startswith(sys.argv[1]) for url in requests), requests
