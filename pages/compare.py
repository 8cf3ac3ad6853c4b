from seqexplore.ui.pages.compare import render

render()
