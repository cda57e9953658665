"""Events as text, and text as posts that fit a board."""
