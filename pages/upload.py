from seqexplore.ui.upload_page import render

render()
