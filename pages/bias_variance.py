from seqexplore.ui.pages.bias_variance import render

render()
