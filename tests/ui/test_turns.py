import threading
from concurrent.futures import ThreadPoolExecutor

from seqexplore.ui.session import turns
from seqexplore.ui.session.turns import in_turn


def test_redraws_run_one_at_a_time_in_the_order_of_asking(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 600)
    log = []

    @in_turn()
    def redraw(number):
        log.append(number)
        with in_turn():  # its fragment
            threading.Event().wait(0.001)
        log.append(number)
        if number == 2:
            raise RuntimeError("A redraw that fails gives up its turn.")

    with ThreadPoolExecutor(5) as room, in_turn():
        for number in range(5):
            last = list(turns._latest)
            room.submit(redraw, number)
            while turns._latest == last:
                threading.Event().wait(0.001)
        assert not log
    assert log == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_a_long_redraw_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 0.01)
    with ThreadPoolExecutor(3) as room, in_turn():
        assert list(room.map(in_turn()(str), range(3), timeout=60)) == ["0", "1", "2"]
