"""What the app and the reports say about results, in words that follow from the numbers."""
