"""What every chart shares: the theme, common figures, layout and export."""
