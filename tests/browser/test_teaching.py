import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_student_follows_a_link_predicts_and_runs_a_lesson(visitor):
    page = visitor.open("lessons?lesson=label-bias&label-bias.rare=0.45").page
    page.get_by_role("radiogroup", name="Your prediction").get_by_text("The MEMM").click()
    visitor.settle()
    expect(page.get_by_text("The CRF loses")).to_have_count(0)
    expect(page.locator(".stVegaLiteChart")).to_contain_text("?")
    page.get_by_role("button", name="Run the experiment").press("Enter")
    expect(page.get_by_text("you predicted “The MEMM”")).to_contain_text(
        "Which makes fewer mistakes? The CRF"
    )
    expect(page.locator(".sx-sequence td.wrong").first).to_be_visible()
    chart = page.locator(".stVegaLiteChart", has_text="%").bounding_box()
    assert chart["y"] + chart["height"] < 720

    visitor.view("8")
    expect(page.get_by_text("Which makes fewer mistakes?")).to_contain_text("? Too close to call")
    assert "label-bias.rare=0.45" in page.url and "label-bias.context=8" in page.url

    page.set_viewport_size({"width": 1280, "height": 400})
    page.get_by_role("button", name="How wide a window?").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("How wide a window?")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    expect(page.get_by_role("button", name="Run the experiment")).to_be_visible()


def test_a_preset_moves_the_sliders_and_the_best_achievable_error(visitor):
    page = visitor.open("four-cases").page
    page.get_by_role("button", name="00: neither").click()
    expect(page.get_by_text("the best achievable error.")).to_contain_text("45.0%")
    expect(page.get_by_text("Case 00: error with and without each context")).to_be_visible()
    assert "label_dependence=0" in visitor.settle().page.url
