"""The Find screen: the search form, saved searches, and copying the results to a folder."""
