"""What the server offers with no extension: tools, resources, prompts and subscriptions."""
