import threading
from concurrent.futures import ThreadPoolExecutor, wait

from seqexplore.core import turns
from seqexplore.core.turns import give_way, in_turn


def until_in_line(count):
    while len(turns._line) < count:
        threading.Event().wait(0.001)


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
            room.submit(redraw, number)
            until_in_line(number + 2)
        assert not log
    assert log == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_a_long_redraw_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 0.01)
    with ThreadPoolExecutor(3) as room, in_turn():
        assert list(room.map(in_turn()(str), range(3), timeout=60)) == ["0", "1", "2"]


def test_a_fit_pauses_only_while_a_redraw_is_kept_waiting_and_never_for_good(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 600)
    monkeypatch.setattr(turns, "_LONGEST_PAUSE", 600)
    monkeypatch.setattr(turns, "_SHORTEST_RUN", 0)
    with ThreadPoolExecutor(3) as room:
        with in_turn():
            room.submit(give_way).result(60)
            room.submit(in_turn()(str))
            until_in_line(2)
            paused = room.submit(give_way)
            assert not wait([paused], 0.05).done
            monkeypatch.setattr(turns, "_LONGEST_PAUSE", 0.001)
            room.submit(give_way).result(60)
        paused.result(60)
