-- Times are milliseconds since 1970, amounts are centavos, and a document is
-- JSON in the format of documents.go. The SQL is common to SQLite and PostgreSQL.
-- Uniqueness is by named index, because SQLite cannot drop a table constraint.

-- +goose Up
CREATE TABLE signing_keys (
    shop_id     TEXT    NOT NULL,
    number      INTEGER NOT NULL,
    private_key TEXT    NOT NULL, -- PKCS #8, in base64
    created_at  BIGINT  NOT NULL,
    PRIMARY KEY (shop_id, number)
);

CREATE TABLE checkouts (
    shop_id     TEXT   NOT NULL,
    id          TEXT   NOT NULL,
    owner       TEXT   NOT NULL, -- the authenticated identity, or '' if anonymous
    order_id    TEXT,
    revision    BIGINT NOT NULL, -- rises with every lease and every write
    lease_until BIGINT NOT NULL,
    job_at      BIGINT NOT NULL, -- when the one job that counts will run, or 0
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    document    TEXT   NOT NULL,
    PRIMARY KEY (shop_id, id)
);
CREATE UNIQUE INDEX checkouts_by_order ON checkouts (shop_id, order_id) WHERE order_id IS NOT NULL;
CREATE INDEX checkouts_leased ON checkouts (lease_until) WHERE lease_until > 0;

CREATE TABLE attempts (
    shop_id       TEXT    NOT NULL,
    reference     TEXT    NOT NULL, -- on the shop's order, and the charge's txid
    checkout_id   TEXT    NOT NULL,
    number        INTEGER NOT NULL,
    phase         TEXT    NOT NULL,
    amount        BIGINT  NOT NULL,
    units         BIGINT  NOT NULL,
    approved      INTEGER NOT NULL, -- 1 if its platform was approved
    buyer_key     TEXT    NOT NULL, -- a hash of the e-mail address
    psp_account   TEXT    NOT NULL,
    charge_id     TEXT    NOT NULL,
    shop_order_id TEXT    NOT NULL,
    started_at    BIGINT  NOT NULL,
    charge_woken  INTEGER NOT NULL DEFAULT 0, -- 1 while a wake-up job is queued
    order_woken   INTEGER NOT NULL DEFAULT 0,
    document      TEXT    NOT NULL,
    PRIMARY KEY (shop_id, reference),
    FOREIGN KEY (shop_id, checkout_id) REFERENCES checkouts (shop_id, id)
);
CREATE UNIQUE INDEX attempts_in_order ON attempts (shop_id, checkout_id, number);
CREATE INDEX attempts_by_charge ON attempts (shop_id, charge_id);
CREATE INDEX attempts_by_shop_order ON attempts (shop_id, shop_order_id);
CREATE INDEX attempts_by_buyer ON attempts (shop_id, buyer_key, started_at);
CREATE INDEX attempts_by_start ON attempts (shop_id, started_at);
CREATE INDEX attempts_unpaid ON attempts (shop_id) WHERE phase IN ('starting', 'open', 'voiding', 'releasing');

CREATE TABLE payments (
    shop_id     TEXT   NOT NULL,
    psp_account TEXT   NOT NULL,
    id          TEXT   NOT NULL, -- the PSP's
    reference   TEXT   NOT NULL,
    amount      BIGINT NOT NULL,
    paid_at     BIGINT NOT NULL,
    PRIMARY KEY (shop_id, psp_account, id),
    FOREIGN KEY (shop_id, reference) REFERENCES attempts (shop_id, reference)
);
CREATE INDEX payments_by_attempt ON payments (shop_id, reference);

CREATE TABLE refunds (
    shop_id    TEXT   NOT NULL,
    id         TEXT   NOT NULL, -- ours, given to the PSP
    reference  TEXT   NOT NULL,
    payment_id TEXT   NOT NULL,
    amount     BIGINT NOT NULL,
    reason     TEXT   NOT NULL,
    status     TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    document   TEXT   NOT NULL,
    PRIMARY KEY (shop_id, id),
    FOREIGN KEY (shop_id, reference) REFERENCES attempts (shop_id, reference)
);
CREATE INDEX refunds_by_attempt ON refunds (shop_id, reference);

CREATE TABLE claims (
    shop_id         TEXT    NOT NULL,
    owner           TEXT    NOT NULL,
    operation       TEXT    NOT NULL,
    idempotency_key TEXT    NOT NULL,
    fingerprint     TEXT    NOT NULL,
    status          INTEGER NOT NULL, -- of the stored reply, or 0 while there is none
    body            TEXT    NOT NULL,
    written_at      BIGINT  NOT NULL,
    PRIMARY KEY (shop_id, owner, operation, idempotency_key)
);
CREATE INDEX claims_by_age ON claims (written_at);

CREATE TABLE deliveries (
    shop_id       TEXT    NOT NULL,
    id            TEXT    NOT NULL, -- the Webhook-Id
    checkout_id   TEXT    NOT NULL,
    events        INTEGER NOT NULL, -- how many of the order's events it shows
    occurred_at   BIGINT  NOT NULL,
    status        TEXT    NOT NULL,
    tries         INTEGER NOT NULL,
    failing_since BIGINT  NOT NULL, -- when the first try failed, or 0
    last_result   TEXT    NOT NULL,
    PRIMARY KEY (shop_id, id),
    FOREIGN KEY (shop_id, checkout_id) REFERENCES checkouts (shop_id, id)
);
CREATE UNIQUE INDEX deliveries_in_order ON deliveries (shop_id, checkout_id, events);

CREATE TABLE attention (
    shop_id     TEXT   NOT NULL,
    checkout_id TEXT   NOT NULL,
    subject     TEXT   NOT NULL, -- the id of the attempt, refund or delivery, or ''
    kind        TEXT   NOT NULL,
    detail      TEXT   NOT NULL,
    raised_at   BIGINT NOT NULL,
    resolved_at BIGINT,
    PRIMARY KEY (shop_id, checkout_id, subject, kind)
);
CREATE INDEX attention_open ON attention (shop_id, kind) WHERE resolved_at IS NULL;
