"""The learners' machinery: optimisers, and the growing of trees."""
