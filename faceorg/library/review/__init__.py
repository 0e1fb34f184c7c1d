"""The agent asks and suggests, and the user decides: questions, suggestions, and stepping through its work."""
