"""One thin file for each way of paying, and what those that use the official x402 client share."""
