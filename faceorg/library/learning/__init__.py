"""What corrections teach: examples, learned policies, effort and demonstrations."""
