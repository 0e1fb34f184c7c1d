"""The Albums screen: the albums by their covers, and one of them opened."""
