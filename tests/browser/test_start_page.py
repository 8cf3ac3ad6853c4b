import pytest

from seqexplore.ui.pages.opening import first_look

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_browser_labels_as_the_model_does_and_follows_keys_and_strokes_with_no_server(visitor):
    look, page = first_look()[1], visitor.open().page
    names, finding = look.test.labels.values, page.locator(".look .finding")
    visitor.context.set_offline(True)

    def check(number):
        for row, way in {"alone": look.model.item_by_item, "whole": look.model.as_a_whole}.items():
            expect(page.locator(f".{row} .label")).to_have_text(
                [names[code] for code in way(look.test.X[number])]
            )

    check(look.mended[0])
    expect(finding).to_contain_text("Its neighbours mend it")
    expect(page.locator(".look .note").first).to_contain_text(f"because it is mended. {look.overall()}")
    for number in range(8):
        page.get_by_role("button", name="One at random").press("Enter")
        check(number)

    page.get_by_role("textbox", name="Or type a").press_sequentially(f"{names[0]}{names[1]}<")
    expect(page.locator(".whole .label")).to_have_count(2)
    expect(page.locator(".look .source")).to_contain_text("There is no image of “<”")
    typed = finding.inner_text()
    for draw in (lambda pad: pad.click(), lambda pad: pad.press("Space")):
        page.get_by_role("button", name="Clear").click()
        expect(finding).to_contain_text("Draw a")
        draw(page.locator(".pad"))
        expect(finding).to_contain_text("Alone, your")
    page.get_by_role("button", name="Restore").click()
    expect(finding).to_have_text(typed)
