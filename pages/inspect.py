from seqexplore.ui.pages.inspect import render

render()
