"""What is due, and running it: gather inputs, fit, publish."""
