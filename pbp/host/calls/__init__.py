"""The open calls: whose post is whose, what settles a call, and when it is overdue."""
