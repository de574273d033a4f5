-- A case carries its own alert. One with no checkout_id is the whole shop's.

-- +goose Up
ALTER TABLE attention ADD COLUMN alert_at BIGINT NOT NULL DEFAULT 0; -- when its last alert was first due, or 0
ALTER TABLE attention ADD COLUMN alert_tries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attention ADD COLUMN alert_done INTEGER NOT NULL DEFAULT 0; -- a bit for each channel
ALTER TABLE attention ADD COLUMN operation TEXT NOT NULL DEFAULT ''; -- the call that is misconfigured
ALTER TABLE attention ADD COLUMN failed_at BIGINT NOT NULL DEFAULT 0;

-- When each tenant's PSP certificate ends, so that none need be loaded to tell.
CREATE TABLE certificates (
    shop_id    TEXT   NOT NULL PRIMARY KEY,
    revision   BIGINT NOT NULL, -- the tenant's, when it was read
    inherited  TEXT   NOT NULL, -- a digest of the provider's defaults and files then
    expires_at BIGINT NOT NULL  -- 0 if there is none
);
CREATE INDEX certificates_by_end ON certificates (expires_at) WHERE expires_at > 0;

-- Expiry takes no write, so a sweep counts it. A row says how far one has come.
CREATE TABLE sweeps (
    name     TEXT   NOT NULL PRIMARY KEY,
    swept_to BIGINT NOT NULL
);
CREATE INDEX checkouts_unsold ON checkouts (expires_at) WHERE order_id IS NULL;
