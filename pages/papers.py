from seqexplore.ui.papers_page import render

render()
