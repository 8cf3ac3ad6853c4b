"""Viterbi and forward-backward over score arrays. Nothing here knows a learner."""
