import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

SMALL = "data=sample-sounds&size=60&learners=hmm,perceptron&hmm.alpha=0.1,1&perceptron.iterations=1,3,10"


def in_url(page, name):
    return parse_qs(urlparse(page.url).query).get(name, [None])[0]


def test_comparing_learners_over_folds_and_opening_a_confusion_cell(visitor):
    page = visitor.open(f"compare?{SMALL}&protocol=k-fold&k=3").run().page
    expect(
        page.get_by_role("heading", name=re.compile(r"has a lower loss than .* of 3 folds"))
    ).to_be_visible()
    # The HMM, the perceptron and SLE, on each fold.
    expect(page.locator(".st-key-chart-ranking [aria-roledescription=tick]")).to_have_count(9)

    visitor.view("Differences").select(re.compile("With$"), "Most frequent label")
    expect(
        page.get_by_role("heading", name=re.compile(r"is better than Most.* by [\d.]+ points"))
    ).to_be_visible()
    expect(page.locator(".st-key-chart-by-fold [aria-roledescription=point]")).to_have_count(3)

    visitor.view("Mistakes").select(re.compile("Learner$"), "HMM")
    cell = page.locator(".st-key-chart-confusion g.cells_marks path").nth(40)
    described = cell.get_attribute("aria-label")
    true, found, count = (
        re.search(rf"(?i)\b{name}: ([^;]+)", described)[1] for name in ("true", "predicted", "items")
    )
    cell.click(force=True)  # its count is drawn on top of it
    expect(
        page.get_by_text(f"HMM labels “{true}” as “{found}” in {count} of the test items.")
    ).to_be_visible()
    visitor.settle()
    assert (in_url(page, "cell.true"), in_url(page, "cell.predicted")) == (true, found)
    rows = page.locator(".sx-sequence").first
    for text in ("True label", "HMM", "SLE", "Averaged perceptron", true, found):
        expect(rows).to_contain_text(text)
    rows.scroll_into_view_if_needed()
    expect(rows.locator("td.marked").first).to_be_in_viewport(ratio=0.9)


def test_the_ensemble_is_built_from_the_sweep_with_no_more_training(visitor):
    visitor.open(f"sweep?{SMALL}").run()
    page = visitor.open(f"ensemble?{SMALL}").page
    expect(page.get_by_text("Finished:")).to_be_visible()
    expect(page.get_by_role("heading", name=re.compile("committee of .* best single model"))).to_be_visible()
    expect(page.locator(".st-key-chart-shares [aria-roledescription=bar]")).to_have_count(2)

    visitor.view("Step by step")
    page.get_by_role("slider", name="Selection step").press("End")
    expect(page.get_by_text("Step 200 adds")).to_be_visible()
    page.get_by_role("checkbox", name="Play").press("Space")  # from the end, it begins again
    expect(page.get_by_text("Step 200 adds")).to_have_count(0)
    assert in_url(page, "sle.step") is None  # the server heard nothing of it

    visitor.view("Votes")
    shown = int(page.get_by_role("spinbutton", name="Test sequence").input_value())
    page.get_by_role("button", name="Next difference").click()
    page.wait_for_url(re.compile("sle.sequence"))
    visitor.settle()
    assert int(in_url(page, "sle.sequence")) > shown
    transition, vote = (
        page.locator(".sx-sequence tr", has_text=name).locator("td").all_inner_texts()
        for name in ("Weighted transition", "Vote")
    )
    assert len(transition) == len(vote)
    assert transition != vote
