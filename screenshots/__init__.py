"""Takes the pictures of the guides by driving the real console in a browser."""
