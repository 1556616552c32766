"""One function for each RPC. Most are: validate, authorise, decide, append."""
