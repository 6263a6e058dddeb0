"""What is fitted to a split's training rows before a model trains."""
