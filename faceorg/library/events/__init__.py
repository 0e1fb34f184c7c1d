"""Events: the photos of one occasion, found from when and where they were taken, and from their folders."""
