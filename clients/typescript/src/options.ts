import type { PolicyOptions } from "./policy.js";
import type { Result } from "./result.js";

export type Approve = (result: Result) => boolean | Promise<boolean>;

interface SharedOptions extends Pick<PolicyOptions, "max_usd" | "require_listed" | "accept"> {
  /** Asked when a Review, `ask_above_usd` or `maybe_paid` is all that stops a payment. Only `true` pays. */
  approve?: Approve;
}

export interface ChildOptions extends SharedOptions, PolicyOptions {
  /** The program and its first arguments. By default `["tollcheck"]`. */
  command?: readonly [string, ...string[]];
  /** A TOML file with a `[guard]` table, over which the options here win. By default ./tollcheck.toml, if it exists. */
  policy?: string;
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
    if (name === "secrets" && value != null && !(Array.isArray(value) && value.every(isString))) {
      throw new TypeError("secrets must be a list of strings");
    }
    if (name !== "approve" && typeof value === "function") throw new TypeError(`${name} cannot be a function`);
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${name} cannot be ${value}`);
  }
}

function isString(value: unknown): boolean {
  return typeof value === "string";
}
