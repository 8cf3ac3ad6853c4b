"""Start the app with: streamlit run app.py"""

import streamlit as st

from seqexplore.ui.session.owner import show_traceback, welcome
from seqexplore.ui.shell import MIDDLEWARE, main

app = st.App(main, middleware=MIDDLEWARE, lifespan=welcome, on_script_error=show_traceback)
