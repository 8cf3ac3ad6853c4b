"""The server's CPU time from its launch until it has sent Start's first picture."""

import sys
import tempfile
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from seqexplore.data.datasets import opening_data
from tests.benchmarks.timing import Check
from tests.browser_fixtures import serve
from tests.classroom import PATIENCE, Student, server_at

ONE_CHART = """
import pandas as pd
import streamlit as st

st.line_chart(pd.DataFrame({"loss": [3, 1, 2]}))
"""
RUNS = 3


def seconds_to_a_picture(script, **environment):
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.headless=true", "--server.port"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        serve(home, command, **environment) as url,
        Student(url).socket as socket,
    ):
        socket.send(BackMsg(rerun_script={"query_string": ""}).SerializeToString())
        while True:
            element = ForwardMsg.FromString(socket.recv(PATIENCE)).delta.new_element
            if element.WhichOneof("type") in ("vega_lite_chart", "bidi_component"):
                return sum(server_at(url).cpu_times()[:2])


def first_picture():
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(folder) / "one_chart.py"
        peer.write_text(ONE_CHART, encoding="utf-8")
        fresh = {"SEQEXPLORE_DATA": "", "NUMBA_CACHE_DIR": folder}  # nothing is downloaded or compiled yet
        ways = [(str(peer), {}), ("app.py", {}), ("app.py", fresh)]
        runs = [[seconds_to_a_picture(script, **given) for script, given in ways] for _ in range(RUNS)]
    bare, later, first = map(min, zip(*runs, strict=True))
    detail = f"{later:.2f} s on {opening_data()}, against {bare:.2f} s for an app of one chart"
    yield Check(
        "A later start, to the first picture", f"{later - bare:+.2f} s", "+1.5 s", later - bare <= 1.5, detail
    )
    yield Check(
        "The very first start, to the first picture", f"{first:.2f} s", "5 s", first <= 5, "with no download"
    )
