"""The Photos screen and the viewer."""
