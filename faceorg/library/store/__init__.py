"""The library's SQLite files. All of faceorg's own SQL is here, in a module for each group of tables."""
