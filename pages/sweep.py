from seqexplore.ui.pages.sweep import render

render()
