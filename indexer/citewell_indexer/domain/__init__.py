"""What Citewell keeps, as plain values."""
