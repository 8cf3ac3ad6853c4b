"""Pictures of the inside of one prediction."""

from seqexplore.charts.inspection.model import DECODING_TITLES as DECODING_TITLES
from seqexplore.charts.inspection.model import decodings_chart as decodings_chart
from seqexplore.charts.inspection.model import features_chart as features_chart
from seqexplore.charts.inspection.model import transitions_chart as transitions_chart
from seqexplore.charts.inspection.model import weights_chart as weights_chart
from seqexplore.charts.inspection.model import why_chart as why_chart
from seqexplore.charts.inspection.positions import MOST_POSITIONS as MOST_POSITIONS
from seqexplore.charts.inspection.positions import marginals_chart as marginals_chart
from seqexplore.charts.inspection.positions import trellis_chart as trellis_chart
