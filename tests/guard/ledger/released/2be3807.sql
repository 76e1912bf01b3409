PRAGMA application_id = 1953459308;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE channels (
        network TEXT NOT NULL,
        recipient TEXT NOT NULL,
        id TEXT NOT NULL,
        covered_usd TEXT NOT NULL,  -- Vouchers up to this sum draw on money that has been counted.
        claimed_usd TEXT NOT NULL,  -- The latest voucher.
        PRIMARY KEY (network, recipient, id)
    ) WITHOUT ROWID;
CREATE TABLE payments (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,  -- Unix time.
        url TEXT NOT NULL,  -- Without credentials or query.
        domain TEXT NOT NULL,  -- The registrable domain that answered 402.
        first_domain TEXT NOT NULL,  -- The one first requested, before redirects.
        scheme TEXT,
        network TEXT,
        asset TEXT,
        recipient TEXT,
        usd TEXT,  -- The price, or the deposit. Dollars are decimal text, and NULL where they are not known.
        state TEXT NOT NULL,  -- signed, refused, or dropped: booked, and then never sent.
        code TEXT NOT NULL,  -- A signed row with a refusal's code was paid under mode = "observe".
        reason TEXT,
        counted_usd TEXT NOT NULL,  -- What the limits count: nothing for a voucher on a counted deposit.
        counted_at REAL NOT NULL,  -- `at`, but in the order of `id` even where the clock was set back.
        total_usd TEXT NOT NULL,  -- The sum of counted_usd up to this row, so that any period's sum takes two rows.
        domain_total_usd TEXT NOT NULL,  -- The same within the domain.
        approved_token INTEGER NOT NULL DEFAULT 0,  -- A token approval for more than the payment went with it.
        status INTEGER,
        reply TEXT,  -- clean, flagged, unread, or none if no reply came. NULL until the outcome is known.
        reply_rules TEXT,
        settled INTEGER,  -- As the seller reports it.
        settled_usd TEXT,
        transaction_id TEXT
    );
INSERT INTO "payments" VALUES(1,1.79876689690015649798e+09,'https://weather.example/v1/today','weather.example','weather.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.25','signed','safe',NULL,'0.25',1.79876689690015649798e+09,'0.25','0.25',0,200,'clean',NULL,1,NULL,'0xabababababababababababababababababababababababababababababababab');
INSERT INTO "payments" VALUES(2,1.79876689695966744423e+09,'https://weather.example/v1/today/k9Xq2LmP7vTz4RbN8wYc3HdF6sJa1GeU','weather.example','weather.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.25','signed','safe',NULL,'0.25',1.79876689695966744423e+09,'0.5','0.5',0,200,'clean',NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(3,1.798766896998516798e+09,'https://tides.example/v1/today','tides.example','tides.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.1','signed','safe',NULL,'0.1',1.798766896998516798e+09,'0.6','0.1',0,500,'unread',NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(4,1798766897.05371,'https://tides.example/v1/today','tides.example','tides.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.1','signed','safe',NULL,'0.1',1798766897.05371,'0.7','0.2',0,500,'unread',NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(5,1.79876689707620835301e+09,'https://tides.example/v1/today','tides.example','tides.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.1','signed','safe',NULL,'0.1',1.79876689707620835301e+09,'0.8','0.3',0,500,'unread',NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(6,1.798766897082158804e+09,'https://news.example/v1/today','news.example','news.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.05','signed','safe',NULL,'0.05',1.798766897082158804e+09,'0.85','0.05',0,200,'flagged','exfiltration',NULL,NULL,NULL);
INSERT INTO "payments" VALUES(7,1.79876689735579156875e+09,'https://news.example/v1/today','news.example','news.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.05','signed','safe',NULL,'0.05',1.79876689735579156875e+09,'0.9','0.1',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(8,1.79876689740595746037e+09,'https://play.example/v1/today','play.example','play.example','exact','eip155:84532','0x036cbd53842c5426634e7929541ec2318f3dcf7e','0x1111111111111111111111111111111111111111','1','signed','safe',NULL,'1',1.79876689740595746037e+09,'1.9','1',0,200,'unread',NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(9,1.79876689744593572621e+09,'https://weather.example/v1/today','weather.example','weather.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','0.01','dropped','safe',NULL,'0.00',1.79876689744593572621e+09,'1.90','0.50',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "payments" VALUES(10,1.79876689744773387907e+09,'https://weather.example/v1/today','weather.example','weather.example','exact','eip155:8453','0x833589fcd6edb6e08f4c7c32d4f71b54bda02913','0x1111111111111111111111111111111111111111','40','refused','over_cap','It would sign for $40, and max_usd is $1.','0',1.79876689744773387907e+09,'1.9','0.5',0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE recipients (
        first_domain TEXT NOT NULL,
        recipient TEXT NOT NULL,
        payments INTEGER NOT NULL,
        PRIMARY KEY (first_domain, recipient)
    ) WITHOUT ROWID;
INSERT INTO "recipients" VALUES('news.example','0x1111111111111111111111111111111111111111',2);
INSERT INTO "recipients" VALUES('play.example','0x1111111111111111111111111111111111111111',1);
INSERT INTO "recipients" VALUES('tides.example','0x1111111111111111111111111111111111111111',3);
INSERT INTO "recipients" VALUES('weather.example','0x1111111111111111111111111111111111111111',2);
CREATE INDEX payments_by_time ON payments (counted_at);
CREATE INDEX payments_by_domain ON payments (domain, counted_at);
CREATE INDEX outcomes ON payments (first_domain) WHERE reply IS NOT NULL;
COMMIT;
