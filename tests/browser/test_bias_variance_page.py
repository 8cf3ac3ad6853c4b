from playwright.sync_api import expect


def test_a_decomposition_runs_grows_and_opens_an_example(visitor):
    page = visitor.page
    visitor.open("bias-variance?data=sample-sounds&axis.input_context=0,1,2&replicates=5").run()
    expect(page.get_by_text("goes from 0 to 2, bias falls by")).to_be_visible()
    expect(page.locator(".st-key-chart-terms-window-c45").get_by_text("Unlucky variance")).to_be_visible()

    page.get_by_role("spinbutton", name="Replicates").fill("20")
    page.keyboard.press("Enter")
    expect(page.get_by_text("60 trials; 15 already stored")).to_be_visible()
    visitor.run().view("One setting")
    expect(page.locator(".st-key-chart-tree").get_by_text("Lucky variance", exact=True)).to_be_visible()

    visitor.view("Examples").view("Most unlucky")
    page.get_by_role("combobox", name="Example").click()
    example = page.get_by_role("option").nth(1)
    word = example.inner_text()
    example.click()
    expect(page.get_by_text(f"Votes on {word}")).to_be_visible()
    expect(page.locator(".st-key-chart-votes").get_by_text("Item, above its true label")).to_be_visible()

    visitor.view("Error propagation").run()
    expect(page.get_by_text("From OC 0 to 7, error given the true history")).to_be_visible()
    expect(page.get_by_text("Does a beam win it back?")).to_be_visible()


def test_the_papers_page_lists_the_claims_before_any_run(visitor):
    visitor.open("papers")
    expect(visitor.page.get_by_text("SLE 20.58%")).to_be_visible()
    visitor.page.get_by_test_id("stRadio").get_by_text("Protein structure").click()
    verdicts = visitor.page.locator(".st-key-main-picture")
    expect(verdicts).to_contain_text("Naive Bayes is the best classifier.")
    expect(verdicts.get_by_text("Not run yet")).to_have_count(4)
