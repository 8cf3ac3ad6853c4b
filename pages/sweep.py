from seqexplore.ui.sweep_page import render

render()
