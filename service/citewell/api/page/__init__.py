"""The search page: its files, and the routes that sign its user in."""
