"""Has an LLM write an answer, and turns its text into checked claims."""
