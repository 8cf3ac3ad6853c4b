def test_a_grid_is_run_and_a_cell_is_clicked(visitor):
    from playwright.sync_api import expect

    grid = "classifiers=window-c45,window-naive-bayes&windows.ic=0,2&windows.oc=0,1"
    page = visitor.open(f"windows?data=sample-sounds&{grid}").run().page
    dots = page.locator(".st-key-chart-contours g[class*=cells] path")
    expect(dots).to_have_count(18)

    dots.nth(5).hover(force=True)
    expect(page.locator(".st-key-chart-contours g.role-mark text")).to_have_count(4)  # and its halo, in both
    dots.nth(5).click(force=True)
    expect(page.get_by_text("C4.5 at IC 1, OC R1")).to_be_visible()
    visitor.settle()
    page.locator("[class*=st-key-chart-cells] g.mark-rect[class*=cells] path").nth(0).click(force=True)
    expect(page.get_by_text("C4.5 at IC 0, OC L1")).to_be_visible()
    expect(page.get_by_text("Its mistakes on the test data")).to_be_visible()
    expect(page.get_by_test_id("stCode")).to_contain_text("token[0] =")

    visitor.view("Whole sequences").view("Best windows")
    expect(page.get_by_text("What it costs to use another classifier's best window")).to_be_visible()
    expect(page.get_by_text("Finished:")).to_be_visible()

    visitor.view("The moving window")
    page.get_by_label("Type a word").fill("q<z")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-chart-moving g.role-mark text").get_by_text("<", exact=True)).to_have_count(
        1
    )
    expect(page.get_by_text("Training never saw")).to_contain_text("“<”")
    visitor.settle()
