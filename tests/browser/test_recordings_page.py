import numpy as np

from tests.browser.test_upload import upload


def test_people_s_recordings_are_drawn_and_each_person_is_left_out_in_turn(visitor):
    page, random = visitor.page, np.random.default_rng(0)
    rows = [
        f"p{row // 400},{random.normal(row // 30 % 2 + row // 400):.3f},{['sit', 'walk'][row // 30 % 2]}\n"
        for row in range(2_400)
    ]
    visitor.open("upload")
    upload(visitor, "new-files", "chest.csv", "".join(["subject,x,activity\n", *rows]))
    page.get_by_text("6 sequences").first.wait_for()
    visitor.settle().page.get_by_role("spinbutton", name="Cut sequences").fill("50")
    page.keyboard.press("Enter")
    page.get_by_text("48 sequences").first.wait_for()
    visitor.settle().page.get_by_role("button", name="Compare learners on it").click()
    page.wait_for_url("**/sweep?*data=upload-*")
    query = page.url.partition("?")[2]

    visitor.open(f"data?{query}")
    page.get_by_text("Each of the 6 groups (by subject) stays on one side").wait_for()
    page.wait_for_function("document.querySelector('.sx-recording img[alt=signal]')?.naturalWidth > 0")

    visitor.open(f"compare?{query}&learners=hmm,perceptron&protocol=leave-one-group-out").run()
    page.get_by_test_id("stVegaLiteChart").first.wait_for()
