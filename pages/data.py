from seqexplore.ui.pages.data import render

render()
