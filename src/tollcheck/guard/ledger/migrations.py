"""The ledger's tables. A file's `user_version` counts the steps that it has had. Never edit one: add one."""

_FIRST = (
    """CREATE TABLE payments (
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
    )""",
    "CREATE INDEX payments_by_time ON payments (counted_at)",
    "CREATE INDEX payments_by_domain ON payments (domain, counted_at)",
    "CREATE INDEX outcomes ON payments (first_domain) WHERE reply IS NOT NULL",
    """CREATE TABLE recipients (
        first_domain TEXT NOT NULL,
        recipient TEXT NOT NULL,
        payments INTEGER NOT NULL,
        PRIMARY KEY (first_domain, recipient)
    ) WITHOUT ROWID""",
    """CREATE TABLE channels (
        network TEXT NOT NULL,
        recipient TEXT NOT NULL,
        id TEXT NOT NULL,
        covered_usd TEXT NOT NULL,  -- Vouchers up to this sum draw on money that has been counted.
        claimed_usd TEXT NOT NULL,  -- The latest voucher.
        PRIMARY KEY (network, recipient, id)
    ) WITHOUT ROWID""",
)

MIGRATIONS = (_FIRST,)
