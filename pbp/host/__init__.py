"""Running campaigns: one step from posts to drafts, the GM's operations, and the scheduler."""
