"""From files on disk to photos and faces in the catalogue."""
