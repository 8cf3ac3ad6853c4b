"""Who is asking. A reload starts a new Streamlit session, so a visitor is known by a cookie."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqexplore.core.disk.arrays import digest

COOKIE = "seqexplore_visitor"
TOKEN = re.compile(r"[0-9a-f]{32}")

_YEAR = 365 * 24 * 3600


class VisitorCookie:
    """ASGI middleware that gives each browser a random cookie with its first page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                known = HTTPConnection(scope).cookies.get(COOKIE, "")
                token = known if TOKEN.fullmatch(known) else secrets.token_hex(16)
                MutableHeaders(scope=message).append("set-cookie", cookie_header(COOKIE, token))
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in HTTPConnection(scope).headers.get("accept", "")
        await self.app(scope, receive, send_with_cookie if is_page else send)


def visitor_id() -> str:
    """Safe in a path or a table: it is a hash, so nobody can become the visitor by seeing it."""
    token = st.context.cookies.get(COOKIE)
    if not isinstance(token, str) or not TOKEN.fullmatch(token):
        token = st.session_state.setdefault("visitor-without-cookie", secrets.token_hex(16))
    return digest(token)


def cookie_header(name: str, token: str) -> str:
    return f"{name}={token}; Max-Age={_YEAR}; Path=/; HttpOnly; SameSite=Lax"
