from seqexplore.ui.compare_page import render

render()
