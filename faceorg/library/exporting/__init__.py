"""Write outside the library: sidecars, copies of photos, tables and demonstrations."""
