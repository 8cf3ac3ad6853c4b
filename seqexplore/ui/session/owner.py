"""The owner: whoever started the server, and so can read its terminal and its folder.

An address proves nothing, since behind a proxy everyone comes from this machine. So the owner's browser
brings a secret in a link, once, and keeps it in a cookie.
"""

import os
import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.folders import home
from seqexplore.ui.session.visitor import TOKEN, cookie_header

_PARAMETER = "owner"

_tickets: set[str] = set()  # each stands for the secret, in one request


class OwnerLink:
    """ASGI middleware that trades the owner's link for a cookie, and for an address with no secret in it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = HTTPConnection(scope).query_params.get(_PARAMETER) if scope["type"] == "http" else None
        if given is None:
            await self.app(scope, receive, send)
            return
        response = RedirectResponse("./", 303, {"cache-control": "no-store"})
        if given in _tickets or _is_the_secret(given):
            _tickets.discard(given)
            response.headers.append("set-cookie", cookie_header(_cookie_name(), _secret()))
        await response(scope, receive, send)


def is_owner() -> bool:
    cookies = st.context.cookies
    return bool(cookies) and _is_the_secret(cookies.get(_cookie_name()))


@asynccontextmanager
async def welcome(_: object) -> AsyncIterator[None]:
    """As the server starts: print its two links, and open the owner's browser."""
    address = _address()
    print(
        f"\n  Open seqexplore as its owner (keep this link to yourself):\n"
        f"    {address}?{_PARAMETER}={_secret()}\n"
        f"  The address for anyone else:\n    {address}\n",
        flush=True,
    )
    if not st.get_option("server.headless"):
        # Other accounts can read a browser's command line, so it gets a link that works only once.
        _tickets.add(ticket := secrets.token_hex(16))
        link = f"{address}?{_PARAMETER}={ticket}"
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    yield


def show_traceback(error: Exception) -> bool:
    """To the owner alone. Anyone else gets Streamlit's notice, which has no details."""
    if is_owner():
        st.exception(error)
    return is_owner()


def _address() -> str:
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{base}".rstrip("/") + "/"


def _is_the_secret(given: object) -> bool:
    return isinstance(given, str) and secrets.compare_digest(given.encode(), _secret().encode())


def _cookie_name() -> str:
    """A browser shares cookies among a host's ports, and two servers there may have different secrets."""
    return f"seqexplore_owner_{digest(_secret())[:8]}"


@cache
def _secret() -> str:
    """Kept in a file that only this account can read, so that the owner's cookie outlives a restart."""
    path = home() / "owner-secret"
    with suppress(OSError, ValueError):
        if TOKEN.fullmatch(kept := path.read_text("utf-8")):
            return kept
    secret = secrets.token_hex(16)
    with suppress(OSError):  # then it lasts until the server stops
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secret)
    return secret
