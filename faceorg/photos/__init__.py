"""This package finds photo files on disk and reads their pixels, dates and identity."""
