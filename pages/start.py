from seqexplore.ui.pages.start import render

render()
