from seqexplore.ui.pages.papers import render

render()
