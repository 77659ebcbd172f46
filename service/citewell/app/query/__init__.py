"""A search, and the models and summary that go with it."""
