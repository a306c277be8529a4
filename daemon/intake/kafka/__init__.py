"""Reading Kafka: connections, each partition's progress, and the formats of messages."""
