import json
from itertools import product
from pathlib import Path

import seqexplore as sx
from tests.browser.test_upload import upload

PEOPLE, PLACES = ["Ann Lee", "Bo", "Cy Park", "Dee"], ["Oslo", "Port Alder", "Lima", "New Town"]


def doccano_export():
    for person, place, verb in product(PEOPLE, PLACES, ["left", "likes", "saw", "visits"]):
        text = f"{person} {verb} {place}, and we stayed."
        spans = [[0, len(person), "PER"], [text.index(place), text.index(","), "LOC"]]
        yield json.dumps({"text": text, "label": spans}) + "\n"


def download(visitor, button):
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name=button).locator("visible=true").click()
    return Path(started.value.path())


def test_from_a_doccano_export_to_a_labelled_download(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 1280, "height": 1200})
    visitor.open("upload")
    upload(visitor, "new-files", "export.jsonl", "".join(doccano_export()))
    page.get_by_role("button", name="Compare learners on it").click()
    page.wait_for_url("**/sweep?*data=upload-*")
    visitor.open(f"upload?view=label&{page.url.partition('?')[2]}&learners=hmm,perceptron").run()

    upload(visitor, "unlabelled-file", "new.txt", "Cy Park likes Lima, and we stayed.\n")
    page.get_by_text("9 items of new.txt are labelled").wait_for()
    visitor.settle().select("Model", "HMM")
    words = ["Cy", "Park", "likes", "Lima", ",", "and", "we", "stayed", "."]
    labels = ["B-PER", "I-PER", "O", "B-LOC", *"OOOOO"]
    lines = download(visitor, "CoNLL").read_text("utf-8").strip().splitlines()
    assert [line.split("\t") for line in lines] == [list(pair) for pair in zip(words, labels, strict=True)]
    assert (
        download(visitor, "Download CSV")
        .read_text("utf-8")
        .startswith("sequence,token,predicted,probability")
    )

    visitor.select("Model", "SLE")
    assert sx.load_model(download(visitor, "Download the model")).predict([words]) == [labels]
