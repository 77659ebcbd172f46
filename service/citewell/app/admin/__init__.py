"""What an admin creates, changes and looks at."""
