"""The way in: sources, chunking, and the follower that feeds the index."""
