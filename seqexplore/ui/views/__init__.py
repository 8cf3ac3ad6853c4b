"""Parts that belong to one page. What several pages use is in `widgets`."""
