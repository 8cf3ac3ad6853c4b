from seqexplore.ui.inspect_page import render

render()
