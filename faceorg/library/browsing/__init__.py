"""Reading the catalogue for screens and searches, and copying what is found."""
