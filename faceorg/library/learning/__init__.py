"""Learn from the corrections, and measure the effort that they took."""
