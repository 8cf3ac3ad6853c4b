from seqexplore.ui.start_page import render

render()
