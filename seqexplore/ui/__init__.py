"""The Streamlit app. `app.py` and `pages/` are thin scripts over it."""
