"""Kafka messages, files and HTTP bodies become validated records, by one path."""
