-- A database as schema version 1 wrote it, with made-up data. Never edit this
-- file: every later release has to open it. River's tables are left to River.

CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY, version_id INTEGER, is_applied INTEGER, tstamp TIMESTAMP DEFAULT CURRENT_TIMESTAMP);
INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, 1), (1, 1);

CREATE TABLE signing_keys (shop_id TEXT NOT NULL, number INTEGER NOT NULL, private_key TEXT NOT NULL, created_at BIGINT NOT NULL, PRIMARY KEY (shop_id, number));
CREATE TABLE checkouts (shop_id TEXT NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, order_id TEXT, revision BIGINT NOT NULL, lease_until BIGINT NOT NULL, job_at BIGINT NOT NULL, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (shop_id, id));
CREATE UNIQUE INDEX checkouts_by_order ON checkouts (shop_id, order_id) WHERE order_id IS NOT NULL;
CREATE INDEX checkouts_leased ON checkouts (lease_until) WHERE lease_until > 0;
CREATE TABLE attempts (shop_id TEXT NOT NULL, reference TEXT NOT NULL, checkout_id TEXT NOT NULL, number INTEGER NOT NULL, phase TEXT NOT NULL, amount BIGINT NOT NULL, units BIGINT NOT NULL, approved INTEGER NOT NULL, buyer_key TEXT NOT NULL, psp_account TEXT NOT NULL, charge_id TEXT NOT NULL, shop_order_id TEXT NOT NULL, started_at BIGINT NOT NULL, charge_woken INTEGER NOT NULL DEFAULT 0, order_woken INTEGER NOT NULL DEFAULT 0, document TEXT NOT NULL, PRIMARY KEY (shop_id, reference), FOREIGN KEY (shop_id, checkout_id) REFERENCES checkouts (shop_id, id));
CREATE UNIQUE INDEX attempts_in_order ON attempts (shop_id, checkout_id, number);
CREATE INDEX attempts_by_charge ON attempts (shop_id, charge_id);
CREATE INDEX attempts_by_shop_order ON attempts (shop_id, shop_order_id);
CREATE INDEX attempts_by_buyer ON attempts (shop_id, buyer_key, started_at);
CREATE INDEX attempts_by_start ON attempts (shop_id, started_at);
CREATE INDEX attempts_unpaid ON attempts (shop_id) WHERE phase IN ('starting', 'open', 'voiding', 'releasing');
CREATE TABLE payments (shop_id TEXT NOT NULL, psp_account TEXT NOT NULL, id TEXT NOT NULL, reference TEXT NOT NULL, amount BIGINT NOT NULL, paid_at BIGINT NOT NULL, PRIMARY KEY (shop_id, psp_account, id), FOREIGN KEY (shop_id, reference) REFERENCES attempts (shop_id, reference));
CREATE INDEX payments_by_attempt ON payments (shop_id, reference);
CREATE TABLE refunds (shop_id TEXT NOT NULL, id TEXT NOT NULL, reference TEXT NOT NULL, payment_id TEXT NOT NULL, amount BIGINT NOT NULL, reason TEXT NOT NULL, status TEXT NOT NULL, created_at BIGINT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (shop_id, id), FOREIGN KEY (shop_id, reference) REFERENCES attempts (shop_id, reference));
CREATE INDEX refunds_by_attempt ON refunds (shop_id, reference);
CREATE TABLE claims (shop_id TEXT NOT NULL, owner TEXT NOT NULL, operation TEXT NOT NULL, idempotency_key TEXT NOT NULL, fingerprint TEXT NOT NULL, status INTEGER NOT NULL, body TEXT NOT NULL, written_at BIGINT NOT NULL, PRIMARY KEY (shop_id, owner, operation, idempotency_key));
CREATE INDEX claims_by_age ON claims (written_at);
CREATE TABLE deliveries (shop_id TEXT NOT NULL, id TEXT NOT NULL, checkout_id TEXT NOT NULL, events INTEGER NOT NULL, occurred_at BIGINT NOT NULL, status TEXT NOT NULL, tries INTEGER NOT NULL, failing_since BIGINT NOT NULL, last_result TEXT NOT NULL, PRIMARY KEY (shop_id, id), FOREIGN KEY (shop_id, checkout_id) REFERENCES checkouts (shop_id, id));
CREATE UNIQUE INDEX deliveries_in_order ON deliveries (shop_id, checkout_id, events);
CREATE TABLE attention (shop_id TEXT NOT NULL, checkout_id TEXT NOT NULL, subject TEXT NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL, raised_at BIGINT NOT NULL, resolved_at BIGINT, PRIMARY KEY (shop_id, checkout_id, subject, kind));
CREATE INDEX attention_open ON attention (shop_id, kind) WHERE resolved_at IS NULL;

INSERT INTO signing_keys VALUES('loja',1,'bm90IGEgcmVhbCBrZXk=',1772452800000);
INSERT INTO checkouts VALUES('loja','chk_sold','https://agent.example/profile','ord_1',1,1772452860000,1772454600000,1772452800000,1772474400000,'{"v":1,"platform":{"protocol":"bcp","version":"2026-07-28","capabilities":{"br.dev.bcp.shopping.order":"2026-04-08"},"webhook_url":"https://agent.example/orders"},"lines":[{"id":"li_1","item":"cafe","quantity":2}],"coupons":["dez"],"buyer":{"first_name":"Ana","last_name":"Sá","email":"ana@example.com","phone":"+5511900000001","tax_id":"11144477735","tax_id_kind":"cpf"},"destinations":[{"id":"dest_1","address":{"first_name":"Rui","last_name":"Paz","phone":"+5511900000002","line1":"Rua Um, 10","line2":"casa 2 - Sé","street":"Rua Um","number":"10","complement":"casa 2","district":"Sé","city":"São Paulo","state":"SP","postal_code":"01001000","country":"BR"}}],"destination_id":"dest_1","shipping_option":"pac","quote":{"items":[{"id":"cafe","title":"Café","image_url":"https://loja.example/cafe.png","quantity":2,"unit_price":4000,"subtotal":8000,"discount":800}],"discounts":[{"code":"DEZ","title":"10%","amount":800}],"needs_shipping":true,"shipping_options":[{"id":"pac","title":"PAC","description":"5 dias","carrier":"Correios","price":1500}],"shipping":1500,"tax":100,"fees":[{"title":"Embrulho","amount":200}],"total":9000},"problems":[{"code":"discount_code_expired","severity":"warning","field":"coupon","key":"VELHO","message":"Venceu."}],"notices":[{"code":"payment_expired","field":"payment","message":"Expirou."}],"last_write":"cancel f00d","shop_state":"AAH/","canceled":true,"order":{"id":"ord_1","label":"#77","url":"https://loja.example/77","events":[{"status":"shipped","at":1772453160000,"shipment":{"tracking_number":"AA1BR","tracking_url":"https://rastreio.example/AA1BR","carrier":"Correios"}},{"status":"delivered","at":1772453220000},{"status":"canceled","at":1772453280000},{"status":"refunded","at":1772453340000}]}}');
INSERT INTO checkouts VALUES('loja','chk_company','',NULL,1,0,0,0,0,'{"v":1,"buyer":{"tax_id_kind":"cnpj"}}');
INSERT INTO checkouts VALUES('loja','chk_foreigner','',NULL,1,0,0,0,0,'{"v":1,"buyer":{"tax_id_kind":"foreign"},"problems":[{"field":"item"},{"field":"name"},{"field":"last_name"},{"field":"email"},{"field":"phone"},{"field":"tax_id"},{"field":"address"},{"field":"street"},{"field":"number"},{"field":"district"},{"field":"city"},{"field":"state"},{"field":"postal_code"},{"field":"country"},{"field":"recipient_phone"},{"field":"shipping_option"},{"field":"total"}],"notices":[{},{"severity":"needs_buyer_input"},{"severity":"needs_buyer_review"},{"severity":"unrecoverable"},{"severity":"disclosure"},{"severity":"info"}]}');
INSERT INTO attempts VALUES('loja','ref_1','chk_sold',1,'settled',9000,2,1,'abcd','bank','charge_1','77',1772452860000,1,1,'{"v":1,"deadline":1772454660000,"quiet_since":1772453340000,"complete_called":true,"instrument_id":"mine","place_first":true,"order_state":"exists","order_label":"#77","order_url":"https://loja.example/77","shop_state":"ZHJhZnQ=","unsure_until":1772452920000,"stuck":true,"charge_state":"requested","code":"000201","payment_id":"E1","returned":5,"work":{"due_at":1772454600000,"failures":1,"flagged":true},"charge_poll":{"due_at":1772454660000,"failures":2},"order_poll":{"due_at":1772454720000,"failures":3,"flagged":true}}');
INSERT INTO attempts VALUES('loja','a','chk_company',1,'void',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO attempts VALUES('loja','b','chk_company',2,'releasing',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO attempts VALUES('loja','c','chk_company',3,'voiding',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO attempts VALUES('loja','d','chk_company',4,'paid',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO attempts VALUES('loja','e','chk_company',5,'open',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO attempts VALUES('loja','f','chk_company',6,'starting',0,0,0,'','','','',0,0,0,'{"v":1}');
INSERT INTO payments VALUES('loja','bank','E1','ref_1',9000,1772452980000);
INSERT INTO payments VALUES('loja','bank','E2','ref_1',60,1772453040000);
INSERT INTO refunds VALUES('loja','refund_1','ref_1','E2',10,'paid twice','done',1772453400000,'{"v":1}');
INSERT INTO refunds VALUES('loja','refund_2','ref_1','E2',20,'paid twice','failed',1772453460000,'{"v":1}');
INSERT INTO refunds VALUES('loja','refund_3','ref_1','E2',30,'paid twice','pending',1772453520000,'{"v":1,"schedule":{"due_at":1772454780000,"failures":4,"flagged":true}}');
INSERT INTO claims VALUES('loja','agent','create_checkout','key 1','f00d',201,'{"id":"chk_sold"}',1772452800000);
INSERT INTO claims VALUES('loja','agent','create_checkout','key 2','beef',0,'',1772452800000);
INSERT INTO deliveries VALUES('loja','hook_0','chk_sold',0,1772453100000,'delivered',1,0,'delivered');
INSERT INTO deliveries VALUES('loja','hook_1','chk_sold',1,1772453160000,'abandoned',1,1772452800000,'HTTP 500');
INSERT INTO deliveries VALUES('loja','hook_2','chk_sold',2,1772453220000,'pending',1,1772452800000,'HTTP 500');
INSERT INTO attention VALUES('loja','chk_sold','refund_2','refund_failed','Return it at the PSP.',1772452800000,NULL);
INSERT INTO attention VALUES('loja','chk_sold','ref_1','stalled','Over.',1772452800000,1772452800000);
