"""What all topic models share: their result, and its quality."""
