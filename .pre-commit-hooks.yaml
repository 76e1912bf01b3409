- id: tollcheck
  name: tollcheck
  description: Check x402 listings for poisoned text and bad payment terms.
  entry: tollcheck check
  language: python
  files: '(?i)(^|/)[^/]*(listing|x402|bazaar)[^/]*\.(json|jsonl|http)$'
  require_serial: true
