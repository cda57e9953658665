"""Blog digests (まとめ): the posts that a blogger chose from threads, in any markup or none."""
