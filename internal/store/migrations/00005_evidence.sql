-- +goose Up
CREATE TABLE evidence (
    shop_id    TEXT   NOT NULL,
    reference  TEXT   NOT NULL, -- of the attempt, which it may outlive
    step       TEXT   NOT NULL,
    taken_at   BIGINT NOT NULL,
    keep_until BIGINT NOT NULL,
    document   TEXT   NOT NULL,
    PRIMARY KEY (shop_id, reference, step)
);
CREATE INDEX evidence_by_age ON evidence (keep_until);

-- The digest of an open mandate, which buys once, or ''.
ALTER TABLE attempts ADD COLUMN mandate TEXT NOT NULL DEFAULT '';
CREATE INDEX attempts_by_mandate ON attempts (shop_id, mandate) WHERE mandate <> '';
