"""A toy task: predict the hour of the day at which a user interacts with an item."""
