"""Text boards: their bytes as posts, and fetching and posting. Today's dialect is 2ch's."""
