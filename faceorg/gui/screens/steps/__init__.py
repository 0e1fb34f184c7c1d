"""The screen that shows the agent at work, one decision at a time."""
