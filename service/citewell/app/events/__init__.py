"""What people search for, click on and vote for, and what an admin learns from it."""
