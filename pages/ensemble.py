from seqexplore.ui.pages.ensemble import render

render()
