type Severity = "critical" | "high" | "medium" | "low" | "info";

/** The fields of a result that a buyer needs. Those marked "seller's text" must be kept from a model. */
export interface Result {
  decision: "safe" | "review" | "do_not_connect";
  answer: string;
  decision_reason: string;
  trust_score: number;
  /** What the selected option would sign for, as exact text. */
  price_usd: string | null;
  /** Seller's text. */
  endpoint_url: string | null;
  /** Seller's text. */
  networks: string[];
  /** Seller's text. */
  pay_to: string[];
  /** `pointer` and `evidence` are seller's text. */
  findings: { rule: string; severity: Severity; name: string; pointer: string; evidence: string; remedy: string }[];
}
