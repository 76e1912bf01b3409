"""What a seller's own files say of its routes: manifests and OpenAPI."""
