"""Any anchor thread: the GM writes the story and its calls, and asks for a roll now and then."""
