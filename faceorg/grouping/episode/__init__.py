"""An episode is one run of the agent, which can be played whole or one pair at a time."""
