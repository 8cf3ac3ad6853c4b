from seqexplore.ui.four_cases_page import render

render()
