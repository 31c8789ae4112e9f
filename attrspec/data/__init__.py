"""Records, sources and domains, read from tables, chats and documents."""
