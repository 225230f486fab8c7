"""What an import tells its user, where the network predicts or trains otherwise than its source."""

from playground.messages import mark

LOGARITHMS = mark(
    "The model ends in LogSoftmax. Here it predicts the probabilities themselves, and not their logarithms."
)
FOLDED = mark(
    "A batch normalization that has no place between a layer’s sum and its activation was folded into "
    "the weights or the scaling. It predicts the same, but no longer measures batches in training."
)
OTHER_MOMENTUM = mark(
    "Here each batch moves the running statistics by a share of 0.1. The model had another momentum."
)
BY_POSITION = mark(
    "A layer normalization has a γ and a β for each position, but here a feature map shares them. "
    "It predicts the same, but trains otherwise."
)
FROZEN_SUM = mark(
    "A sum of layers could not become a residual link. It became frozen links, or a part of the weights."
)
CARRIED = mark("A step that has no weights before it got a layer of its own, whose weights are frozen.")
NO_DROPOUT = mark(
    "Some dropout was left out, which changes no prediction. Here it drops single units, right after "
    "a hidden layer’s activation, with a probability of at most 0.9."
)
WAS_DROPPING = mark("The file was exported in training mode, and drops units. Here predictions use them all.")
ONLY_PREDICTING = mark(
    "In training mode the module does something that the playground cannot follow. "
    "It was read in evaluation mode, apart from its nn.Dropout layers."
)
