"""A real server opens a word list only once its owner has offered it."""

from playwright.sync_api import expect

from tests.browser_fixtures import Visitor

SWEEP = "sweep?data=sample-tagging&size=40&learners=perceptron&perceptron.iterations=2"


def test_a_visitor_gets_the_word_list_that_the_owner_offers(visitor, browser, app_url, app_home, tmp_path):
    (path := tmp_path / "articles.txt").write_text("the\na\n")
    visitor.open(f"{SWEEP}&perceptron.word_lists={path}")
    expect(visitor.page.get_by_text("This server does not offer")).to_be_visible()
    assert not visitor.page.get_by_text("Offer word lists or embeddings").count()

    owner = Visitor(browser, app_url)
    owner.page.goto(f"{app_url}/?owner={(app_home / 'owner-secret').read_text()}", wait_until="commit")
    owner.open(f"{SWEEP}&blocks.own=word").page.get_by_role("button", name="Offer word lists").click()
    owner.settle().page.get_by_label("A file or folder").fill(str(path))
    owner.page.get_by_role("button", name="Offer it").click()
    expect(owner.page.get_by_role("dialog")).to_be_hidden()
    owner.context.close()

    visitor.open(f"{SWEEP}&blocks.own=word&blocks.try=adding&blocks.word_lists=articles.txt").run()
    expect(visitor.page.get_by_text("+ articles.txt", exact=True).first).to_be_visible()
    assert str(tmp_path) not in visitor.page.content()
