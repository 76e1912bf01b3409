// Generated from Python's Policy and Code by: python -m tests.guard.typescript.policy_types

/** The options of the guard. Dollars are decimal strings, and null lifts a limit. */
export interface PolicyOptions {
  /** The most that one payment may sign for. @default "1" */
  max_usd?: string | null;
  /** A SQLite file, a PostgreSQL URL, or ":memory:". */
  ledger?: string | null;
  /** The most in any 24 hours. @default "10" */
  daily_usd?: string | null;
  /** The most in all. */
  budget_usd?: string | null;
  /** The most in any 30 days. */
  monthly_usd?: string | null;
  /** The most to one registrable domain in any 24 hours. */
  host_daily_usd?: string | null;
  /** A label that is recorded on each payment. */
  task?: string | null;
  /** The most for all payments with that label. */
  task_usd?: string | null;
  /** Further values that must never leave. */
  secrets?: readonly string[] | null;
  /** By host, the names of the variables whose values may go there, or "pem". */
  allow_secrets?: Record<string, readonly string[]> | null;
  /** A more expensive payment needs approval. */
  ask_above_usd?: string | null;
  /** Exact hosts, or *.domain. */
  allow_hosts?: readonly string[] | null;
  /** Exact hosts, or *.domain. */
  deny_hosts?: readonly string[] | null;
  /** CAIP-2 ids or names. */
  networks?: readonly string[] | null;
  /** Where a new recipient is a Review. @default "endpoint" */
  pin_recipients?: "endpoint" | true | false;
  /** After so many undelivered payments in a row, a seller is refused for a while. @default 3 */
  max_undelivered?: number | null;
  /** For a token approval above the payment. @default "refuse" */
  approvals?: "refuse" | "warn";
  /** For a flagged reply. @default "block" */
  replies?: "block" | "warn" | "off";
  /** A database URL, or a Tollcheck site. */
  catalog?: string | null;
  /** Refuse a URL that the catalog does not list. @default false */
  require_listed?: boolean;
  /** By host, the rules whose findings do not count. */
  accept?: Record<string, readonly string[]> | null;
  /** "observe" pays within the dollar limits. @default "enforce" */
  mode?: "enforce" | "observe";
}

export type RefusalCode =
  | "paused"
  | "secret_in_request"
  | "signed_mismatch"
  | "error"
  | "do_not_connect"
  | "unknown_option"
  | "bad_option"
  | "host_not_allowed"
  | "network_not_allowed"
  | "not_listed"
  | "token_approval"
  | "unpriced"
  | "over_cap"
  | "over_budget"
  | "undelivered"
  | "review"
  | "maybe_paid"
  | "needs_approval";
