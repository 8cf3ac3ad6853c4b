from seqexplore.ui.pages.report import render

render()
