"""Text boards: their bytes as posts, and fetching and posting, with a module for each dialect."""
