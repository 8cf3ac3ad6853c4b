import sqlite3
from contextlib import closing

from seqexplore.ui.session.running import redraw_seconds
from tests.browser_fixtures import serve
from tests.classroom import SERVER, hold_class


def test_thirty_visitors_at_once_share_equal_trials_and_meet_no_error(tmp_path):
    def links_of(number):
        return [f"sweep?data=digits&learners=hmm&hmm.alpha=0.01,0.1,{number + 1}"]

    with serve(tmp_path, SERVER) as url:
        students = hold_class(url, links_of)
    assert [error for student in students for error in student.errors] == []
    assert "Traceback" not in (tmp_path / "server.log").read_text()
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as store:
        assert store.execute("SELECT count(DISTINCT owner) FROM experiments").fetchone() == (30,)
        assert store.execute("SELECT count(*) FROM trials").fetchone() == (32,)


def test_a_class_redraws_at_most_four_pages_a_second():
    assert [redraw_seconds(watchers) for watchers in (1, 5, 6, 30)] == [1.5, 1.5, 3, 12]
    assert all(watchers / redraw_seconds(watchers) <= 4 for watchers in range(200))
