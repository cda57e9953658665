"""Reading a player's post as an answer."""
