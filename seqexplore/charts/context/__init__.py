"""What input and output context give: windows, propagated errors and the four cases."""
