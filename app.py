"""Start the app with: streamlit run app.py"""

import streamlit as st

from seqexplore.ui.shell import MIDDLEWARE, main

app = st.App(main, middleware=MIDDLEWARE)
