"""What is new or bursting, in the news or in reviews."""
