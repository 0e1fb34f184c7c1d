"""The agent at work on a library: what it keeps in memory, its policy, its examples, and regrouping."""
