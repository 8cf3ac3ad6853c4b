"""The recurrent sliding window, and the classifiers that it can hold."""
