from seqexplore.ui.pages.lessons import render

render()
