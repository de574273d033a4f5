-- +goose Up
ALTER TABLE signing_keys ADD COLUMN signs_from BIGINT NOT NULL DEFAULT 0;
ALTER TABLE signing_keys ADD COLUMN published_until BIGINT NOT NULL DEFAULT 0; -- 0 while it has no successor

CREATE TABLE tenants (
    shop_id  TEXT   NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    state    TEXT   NOT NULL,
    document TEXT   NOT NULL,
    sealed   TEXT   NOT NULL, -- '' once it is removed, as is key_id
    key_id   TEXT   NOT NULL
);

CREATE TABLE tenant_names (
    kind    TEXT NOT NULL, -- 'host' or 'login'
    name    TEXT NOT NULL,
    shop_id TEXT NOT NULL REFERENCES tenants (shop_id),
    PRIMARY KEY (kind, name)
);
CREATE INDEX tenant_names_by_shop ON tenant_names (shop_id);

-- The last change of each shop's tenant or keys, for which nodes poll.
CREATE TABLE changes (
    shop_id  TEXT   NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);
CREATE INDEX changes_in_order ON changes (revision, shop_id);
