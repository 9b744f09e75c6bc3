"""The teaching pack."""
