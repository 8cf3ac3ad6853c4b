from seqexplore.ui.data_page import render

render()
