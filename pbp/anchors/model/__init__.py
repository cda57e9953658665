"""What a call accepts, how it is decided, and the dice that a post carries."""
