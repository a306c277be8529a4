-- What tells that an offset still points into the log that it was read from.
ALTER TABLE kafka_offsets ADD COLUMN leader_epoch INTEGER NOT NULL DEFAULT -1;
ALTER TABLE kafka_offsets ADD COLUMN topic_id TEXT;
-- 0 while the partition cannot be read, so that its lag is unknown.
ALTER TABLE kafka_offsets ADD COLUMN end_is_known INTEGER NOT NULL DEFAULT 1;
-- 1 once it was seen to hold a table's changes: its keys are then ids, and its tombstones delete.
ALTER TABLE kafka_topics ADD COLUMN holds_changes INTEGER NOT NULL DEFAULT 0;
