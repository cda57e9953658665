"""Anchors: what a post says in answer to a call, and which post decides."""
