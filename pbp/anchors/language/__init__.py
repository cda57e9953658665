"""Word lists, inflection and times of day, in Japanese, Korean and English."""
