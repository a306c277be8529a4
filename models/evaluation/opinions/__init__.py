"""Setting opinion models side by side: by measures, and by questions for people."""
