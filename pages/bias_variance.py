from seqexplore.ui.bias_variance_page import render

render()
