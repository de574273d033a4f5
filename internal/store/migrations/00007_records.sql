-- What the operator's commands list, and what retention deletes.

-- +goose Up
-- When the row is next looked at for deletion, or 0 for never, as of a sale.
ALTER TABLE checkouts ADD COLUMN purge_at BIGINT NOT NULL DEFAULT 0;
UPDATE checkouts SET purge_at = expires_at + 2592000000 WHERE order_id IS NULL AND expires_at > 0; -- 30 days
CREATE INDEX checkouts_to_purge ON checkouts (purge_at) WHERE purge_at > 0;
CREATE INDEX checkouts_by_creation ON checkouts (shop_id, created_at);

CREATE INDEX deliveries_undelivered ON deliveries (shop_id, occurred_at) WHERE status IN ('pending', 'abandoned');

-- What operators wrote on resolving it: a document, or ''.
ALTER TABLE attention ADD COLUMN notes TEXT NOT NULL DEFAULT '';
CREATE INDEX attention_by_resolution ON attention (resolved_at) WHERE resolved_at IS NOT NULL;
