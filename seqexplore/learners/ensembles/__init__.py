"""Learners made of other learners: bagging, boosting and SLE."""
