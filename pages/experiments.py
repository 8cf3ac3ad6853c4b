from seqexplore.ui.pages.experiments import render

render()
