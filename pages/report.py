from seqexplore.ui.report_page import render

render()
