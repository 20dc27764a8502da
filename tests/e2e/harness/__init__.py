"""What the end-to-end tests share: real servers, and a thin wrapper over the generated stubs."""
