"""The `postures` method: a bag of words over joint angles, and a random forest."""
