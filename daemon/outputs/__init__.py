"""Sending the outbox on, to the results topic and to webhooks."""
