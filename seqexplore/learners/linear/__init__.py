"""The linear chain learners, a file each. They share their features, and differ in the training rule."""
