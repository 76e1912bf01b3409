export { PaymentRefused, ReplyFlagged } from "./errors.js";
export { Guard } from "./guard.js";
export type { GuardOptions } from "./options.js";
export type { RefusalCode } from "./policy.js";
export type { Result } from "./result.js";
