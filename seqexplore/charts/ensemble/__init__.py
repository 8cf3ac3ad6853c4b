"""Charts of an ensemble: what it selected, how it voted, why it gains, and what its parts are worth."""

from seqexplore.charts.ensemble.ablation import decisions_chart as decisions_chart
from seqexplore.charts.ensemble.ablation import leave_one_out_chart as leave_one_out_chart
from seqexplore.charts.ensemble.ablation import variants_chart as variants_chart
from seqexplore.charts.ensemble.diversity import mends_chart as mends_chart
from seqexplore.charts.ensemble.diversity import overlap_chart as overlap_chart
from seqexplore.charts.ensemble.selection import gap_chart as gap_chart
from seqexplore.charts.ensemble.selection import shares_chart as shares_chart
from seqexplore.charts.ensemble.selection import single_chart as single_chart
from seqexplore.charts.ensemble.selection import steps_chart as steps_chart
from seqexplore.charts.ensemble.votes import MOST_POSITIONS as MOST_POSITIONS
from seqexplore.charts.ensemble.votes import lattice_chart as lattice_chart
