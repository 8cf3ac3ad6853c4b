"""Functions of predictions: measures, significance, combination, selection and decomposition."""
