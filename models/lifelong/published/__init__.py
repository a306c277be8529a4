"""AMC and the models that it was compared with, all fed from the knowledge base."""
