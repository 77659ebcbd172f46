"""Getting documents into a store, and reading them back."""
