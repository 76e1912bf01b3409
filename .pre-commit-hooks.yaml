- id: tollcheck
  name: tollcheck
  description: Check x402 listings for poisoned text and bad payment terms.
  entry: tollcheck check
  language: python
  files: '(?i)(^|/)[^/]*(listing|x402|bazaar)[^/]*\.(json|jsonl|http)$'
  # Such as x402.config.json, which holds no listing.
  exclude: '(?i)(^|[/._-])(config|conf|settings|schema|lock)([._-][^/]*)?\.json$'
  require_serial: true
