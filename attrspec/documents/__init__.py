"""A reader for each format of document. Each imports its library when it is first used."""
