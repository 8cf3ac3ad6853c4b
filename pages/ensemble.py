from seqexplore.ui.ensemble_page import render

render()
