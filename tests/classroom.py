"""Many visitors at once, each a real Streamlit session with its own cookie but with no browser."""

import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

SERVER = [sys.executable, "-m", "seqexplore", "app", "--host", "127.0.0.1", "--no-browser", "--port"]
PATIENCE = 300  # seconds


class Student:
    def __init__(self, url):
        request = urllib.request.Request(url, headers={"Accept": "text/html"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            cookies = "; ".join(each.split(";")[0] for each in response.headers.get_all("set-cookie", []))
        self.socket = connect(
            f"{url.replace('http', 'ws', 1)}/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers={"Cookie": cookies},
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
        )
        self.elements, self.errors, self.waits = [], [], []
        self.timer = 0  # the seconds after which the page asks to be drawn again

    def open(self, link, press=None):
        """Ask for a page, and read until its script has ended."""
        request, started = BackMsg(), time.monotonic()
        request.rerun_script.page_name, _, request.rerun_script.query_string = link.partition("?")
        if press:
            request.rerun_script.widget_states.widgets.add(id=press, trigger_value=True)
        self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.socket.recv(PATIENCE))
            if message.HasField("new_session"):
                self.elements = []
            elif message.HasField("auto_rerun"):
                self.timer = message.auto_rerun.interval
            elif message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
            elif (
                message.HasField("script_finished")
                and message.script_finished == message.FINISHED_SUCCESSFULLY
            ):
                break
        self.waits.append(time.monotonic() - started)
        self.errors += [each.message for each in self.of_kind("exception")]
        self.errors += [each.body for each in self.of_kind("alert") if each.format == each.ERROR]

    def of_kind(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def button(self, label):
        return next((each.id for each in self.of_kind("button") if each.label == label), None)

    def finish(self, link):
        """Open a page, press Run if it is offered, and watch until the job ends."""
        self.open(link)
        if self.button("Run"):
            self.open(link, press=self.button("Run"))
        deadline = time.monotonic() + PATIENCE
        while self.button("Cancel") and time.monotonic() < deadline:
            time.sleep(self.timer)
            self.open(link)
        if not self.of_kind("vega_lite_chart") or self.button("Cancel") or self.button("Run"):
            self.errors.append(f"{link} did not finish with a chart")


def server_at(url):
    """The process that `serve` started."""
    [server] = [each for each in psutil.Process().children() if url.rpartition(":")[2] in each.cmdline()]
    return server


def hold_class(url, links_of, size=30):
    """Each student works through `links_of(number)`; all start together."""
    students, bell = [Student(url) for _ in range(size)], threading.Barrier(size)

    def attend(number):
        bell.wait()
        with students[number].socket:
            for link in links_of(number):
                students[number].finish(link)

    with ThreadPoolExecutor(size) as room:
        list(room.map(attend, range(size)))
    return students
