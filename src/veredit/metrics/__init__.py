"""Pure measures of pictures."""
