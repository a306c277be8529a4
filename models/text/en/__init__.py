"""What is known of English beforehand. Each list says where it came from."""
