"""What a template makes of an item, for showing to the person who chooses it."""

from seqexplore.data.inputs import Inputs
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template


def features_of_an_item(inputs: Inputs, template: Template) -> list[str]:
    """The names of the features of the first sequence's second item, which has a neighbour before it."""
    enough = max(int(inputs.offsets.searchsorted(2000)) - 1, 1)  # 2,000 items tell words from letters
    encoder, items = encode(inputs[:enough], template)
    names = encoder.names()
    return [names[index] for index in items.matrix()[[min(int(inputs.lengths[0]) - 1, 1)]].indices]
