"""The `joints` method: a bag of words for each joint, and an SVM."""
