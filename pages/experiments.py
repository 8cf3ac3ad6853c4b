from seqexplore.ui.experiments_page import render

render()
