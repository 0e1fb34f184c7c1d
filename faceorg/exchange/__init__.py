"""This package reads and writes the files that faceorg shares with other programs."""
