from seqexplore.ui.pages.four_cases import render

render()
