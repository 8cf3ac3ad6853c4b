from seqexplore.ui.lessons_page import render

render()
