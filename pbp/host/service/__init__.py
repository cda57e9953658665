"""The running process: each campaign's tick, and the scheduler that drives them."""
