"""What leaves the store for Kafka and webhooks: the outbox, and its messages."""
