"""Answers, chat and sessions: a question, perhaps with earlier ones, and a cited reply."""
