from seqexplore.ui.windows_page import render

render()
