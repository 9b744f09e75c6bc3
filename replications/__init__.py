"""Five papers from the birth of efficient estimation."""
