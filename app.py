"""Start the app with: streamlit run app.py"""

import streamlit as st

from seqexplore.features.blocks.offers import serving
from seqexplore.ui.session.owner import show_traceback, welcome
from seqexplore.ui.shell import MIDDLEWARE, main

serving.set()  # from here on, only the files and encoders that the owner offers are opened
app = st.App(main, middleware=MIDDLEWARE, lifespan=welcome, on_script_error=show_traceback)
