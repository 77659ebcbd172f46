"""Who is calling, how often they may, and the record of what they did."""
