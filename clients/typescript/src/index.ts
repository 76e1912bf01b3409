export { PaymentRefused, type RefusalCode, ReplyFlagged } from "./errors.js";
export { Guard } from "./guard.js";
export type { GuardOptions } from "./options.js";
export type { Result } from "./result.js";
