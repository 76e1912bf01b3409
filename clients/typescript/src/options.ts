import type { Result } from "./result.js";

/** Dollars are strings, such as "0.25". Null lifts a limit. */
type Usd = string | null;

export type Approve = (result: Result) => boolean | Promise<boolean>;

interface SharedOptions {
  max_usd?: Usd;
  require_listed?: boolean;
  /** By exact host, the rules whose findings do not count there. */
  accept?: Record<string, readonly string[]>;
  /** Asked when a Review or `ask_above_usd` is all that stops a payment. Only `true` pays. */
  approve?: Approve;
}

export interface ChildOptions extends SharedOptions {
  /** The program and its first arguments. By default `["tollcheck"]`. */
  command?: readonly [string, ...string[]];
  /** A TOML file with a `[guard]` table, over which the options here win. By default ./tollcheck.toml, if it exists. */
  policy?: string;
  ledger?: string | null;
  budget_usd?: Usd;
  daily_usd?: Usd;
  monthly_usd?: Usd;
  host_daily_usd?: Usd;
  ask_above_usd?: Usd;
  allow_hosts?: readonly string[] | null;
  deny_hosts?: readonly string[] | null;
  networks?: readonly string[] | null;
  pin_recipients?: boolean;
  max_undelivered?: number | null;
  approvals?: "warn" | "refuse";
  replies?: "warn" | "block" | "off";
  catalog?: string | null;
  mode?: "enforce" | "observe";
}

export interface SiteOptions extends SharedOptions {
  /** The address of a Tollcheck site, to ask in place of a child process. */
  site: string;
}

type Without<Options> = { [Name in Exclude<keyof Options, keyof SharedOptions>]?: never };

export type GuardOptions = (ChildOptions & Without<SiteOptions>) | (SiteOptions & Without<ChildOptions>);

/** The guard checks the values. JSON would drop a function unseen, and turn NaN into the null that lifts a limit. */
export function checkSendable(options: object): void {
  for (const [name, value] of Object.entries(options)) {
    if (name.endsWith("_usd") && value != null && typeof value !== "string") {
      throw new TypeError(`${name} must be a string such as "0.25"`);
    }
    if (name === "approve" && value != null && typeof value !== "function") {
      throw new TypeError("approve must be a function that takes a result");
    }
    if (name !== "approve" && typeof value === "function") throw new TypeError(`${name} cannot be a function`);
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${name} cannot be ${value}`);
  }
}
