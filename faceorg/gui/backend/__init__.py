"""The window's access to the library: the write queue, reads, long tasks and thumbnails."""
