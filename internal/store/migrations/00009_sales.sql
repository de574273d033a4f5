-- The console reads a shop's sales without passing over its unpaid attempts.
-- Only a sale pays for this index.

-- +goose Up
CREATE INDEX attempts_sold ON attempts (shop_id, started_at, reference) WHERE phase = 'settled';
