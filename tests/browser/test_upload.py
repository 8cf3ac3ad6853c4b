import csv
import json
import random
from pathlib import Path

from playwright.sync_api import expect

from tests.browser_fixtures import Visitor

MARKUP = Path(__file__).parent.parent / "inputs" / "markup_labels.conll"
LABELS = dict(line.split("\t") for line in MARKUP.read_text("utf-8").splitlines() if line)


def upload(visitor, place, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    visitor.page.locator(f".st-key-{place} input[type=file]").set_input_files(file)


def downloaded(visitor, button):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=button).locator("visible=true").click()
    return Path(download.value.path()).read_text("utf-8").splitlines()


def test_a_file_for_each_recording_is_one_dataset_with_groups(visitor):
    page, content = visitor.page, b"x,activity\n" + b"0.5,sit\n1.5,run\n" * 100
    files = [{"name": f"{who}.csv", "mimeType": "text/csv", "buffer": content} for who in "abcd"]
    page.set_viewport_size({"width": 1280, "height": 1800})
    visitor.open("upload")
    page.locator(".st-key-new-files input[type=file]").set_input_files(files)
    page.get_by_text("4 sequences, 800 items").wait_for()
    visitor.settle()
    page.get_by_label("Cut sequences into pieces of this many items", exact=True).fill("20")
    page.keyboard.press("Enter")
    page.get_by_text("40 sequences in 4 groups (by file), 800 items").wait_for()
    visitor.settle().select("Group", "No groups")
    page.get_by_text("40 sequences, 800 items").wait_for()


def test_upload_correct_a_column_sweep_and_label_new_data(visitor, browser):
    page, chance = visitor.page, random.Random(0)
    rows = [
        f"{n}\t{word}\t{LABELS[word]}\tok\n" for n in range(60) for word in chance.sample(list(LABELS), 6)
    ]
    page.set_viewport_size({"width": 1280, "height": 1800})  # scrolling closes an open menu
    visitor.open("upload")
    upload(visitor, "new-files", "mine.tsv", "".join(["Satz\tWort\tArt\tStand\n", *rows]))
    page.get_by_text("Every item has the label 'ok'").wait_for()
    visitor.settle().select("Label", "Art")
    page.get_by_text("60 sequences, 360 items, 12 labels").wait_for()
    visitor.unfold("Feature template")
    page.get_by_text("token.suffix4").wait_for()
    visitor.select("Longest affix", "2")
    page.get_by_text("token.suffix4").wait_for(state="detached")

    visitor.open("upload")  # a new session
    page.get_by_text("60 sequences, 360 items, 12 labels").wait_for()
    page.get_by_role("button", name="Compare learners on it").click()
    page.wait_for_url("**/sweep?*data=upload-*")
    query = f"{page.url.partition('?')[2]}&learners=hmm,perceptron"
    visitor.open(f"sweep?{query}").run()
    page.get_by_test_id("stVegaLiteChart").first.wait_for()
    visitor.unfold("Values to try")
    expect(page.get_by_role("textbox", name="longest affix")).to_have_value("2")

    visitor.open(f"upload?view=label&{query}")
    upload(
        visitor, "unlabelled-file", "new.tsv", "word\tStand\n" + "".join(f"{word}\tok\n" for word in LABELS)
    )
    page.get_by_text("12 items of new.tsv are labelled").wait_for()
    exact = [json.loads(line)["predicted"] for line in downloaded(visitor.settle(), "JSON Lines")]
    assert exact == list(LABELS.values())
    guarded = [row["predicted"] for row in csv.DictReader(downloaded(visitor, "Download CSV"))]
    assert guarded == [f"'{label}" if label[0] in "=-" else label for label in exact]

    stranger = Visitor(browser, visitor.url).open(f"sweep?{query}")
    assert "mine.tsv" not in stranger.page.content()
    stranger.context.close()

    visitor.open("upload")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="for good").click()
    page.get_by_text("The simplest file").wait_for()
