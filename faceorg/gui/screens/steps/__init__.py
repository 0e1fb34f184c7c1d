"""The Steps screen, which shows the agent at work one decision at a time."""
