"""A whole campaign on one computer: the local board, the bot and stand-in players."""
