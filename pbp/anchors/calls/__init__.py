"""Reading a GM's post as questions."""
