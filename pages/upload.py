from seqexplore.ui.pages.upload import render

render()
