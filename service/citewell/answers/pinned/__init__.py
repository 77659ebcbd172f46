"""Pinned answers: which questions get one, and whether its sources still say what they did."""
