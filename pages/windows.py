from seqexplore.ui.pages.windows import render

render()
