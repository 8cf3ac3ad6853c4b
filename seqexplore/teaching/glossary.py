"""The app's terms in plain words, by topic."""

from seqexplore.analysis.measures import MEASURES

GLOSSARY: dict[str, dict[str, str]] = {
    "Data": {
        "Sequence, item, label": "A sentence is a sequence, its words are the items, and each word's part of "
        "speech is its label. The task is to give every item of a new sequence its label.",
        "Training data": "The sequences that a learner learns from.",
        "Validation data": "Sequences held out from training, on which settings and ensembles are chosen.",
        "Test data": "Sequences that only report how good the final choice is. Nothing is chosen on them.",
        "Fold": "One of several parts of a dataset that take turns in a role, such as being the test data.",
        "Feature": "A fact about an item that a learner can weigh, such as a pixel or a word's ending.",
    },
    "Measures": {measure.title: measure.help for measure in MEASURES.values()},
    "Learning": {
        "Transition": "One label following another. Chain learners give every pair of labels a score.",
        "Markov order": "How many earlier labels a chain learner scores a label with: 0, 1 or 2.",
        "Known and new label sequences": "A test sequence is known if some training sequence has exactly its "
        "labels. A learner that has memorised a word list does well on known ones only.",
        "Suffix model": "Guesses the label of a word that training never saw from rare words that end alike.",
        "Viterbi decoding": "Finds the labelling of a whole sequence with the highest total score, without "
        "trying every one.",
        "Marginal": "The probability that one item has a label, summed over all labellings of the others.",
        "Generative, discriminative": "A generative model, such as the hidden Markov model (HMM), learns how "
        "labels produce inputs. A discriminative one, such as the conditional random field (CRF), only "
        "learns to tell labels apart.",
        "Margin": "How far the right labelling's score is above a wrong one's. Support vector machines "
        "(SVMs) and the max-margin Markov network (M3N) make it large.",
        "C, sigma": "How much fitting the training data counts against keeping the weights small.",
        "Underfitting, overfitting": "Being too rigid to learn the pattern; or learning the training "
        "data's accidents as well.",
        "Duality gap": "The distance between a margin learner's objective and a proven lower bound on it. "
        "Training has converged when it is small.",
        "Label bias": "A model whose probabilities sum to one at every step cannot let later evidence count "
        "against a path that has only one way to go on.",
    },
    "Windows": {
        "Sliding window": "An ordinary classifier that labels each item from that item and its neighbours.",
        "IC (input context)": "How many items a learner sees on each side of the one that it labels.",
        "OC (output context)": "How many labels, already decided, it also sees. A window with OC is "
        "recurrent.",
        "Propagation": "The further mistakes that a wrong label causes when it is fed back as context.",
    },
    "Ensembles": {
        "SLE (Structured Learning Ensemble)": "Picks models from a pool, one at a time and with repeats, to "
        "lower the loss of their combined answer on validation data.",
        "Weighted transition": "Combines models by counting their votes for pairs of neighbouring labels as "
        "well as for single labels.",
        "Bagging": "Trains a model on each of many bootstrap replicates, and lets them vote.",
        "Boosting": "Trains models in turn, each attending more to what the earlier ones got wrong.",
    },
    "Bias and variance": {
        "Bootstrap replicate": "A training set of the same size, drawn from the real one with repeats.",
        "Main prediction": "The answer that the models of the replicates give most often: their majority.",
        "Bias": "The share of items whose main prediction is wrong. Noise counts as bias.",
        "Unbiased variance": "The share of answers that leave a right main prediction. It adds error.",
        "Biased variance": "The share of answers that leave a wrong main prediction. It may remove error.",
        "Unlucky variance": "The part of biased variance that lands on another wrong label.",
        "Net variance": "Unbiased minus biased plus unlucky variance. Error is bias plus net variance.",
    },
    "Experiments": {
        "Trial": "One learner with one setting on one training sample. It is never trained twice.",
        "Sweep": "A trial for every value of a parameter, to see what that parameter does.",
        "Provisional": "Drawn before all of an experiment's trials have finished, so it may still change.",
        "Point": "A percentage point: from 12% to 10% is two points.",
        "95% interval": "The values of a figure that the test data cannot rule out. Two models are "
        "distinguishable just when the interval of their difference leaves out zero.",
        "Not distinguishable": "The data is too little to show which of two is better. It does not "
        "mean equal.",
    },
}
