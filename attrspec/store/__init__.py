"""Storage on disk: atomic writes, checksums, the caches of jobs and arrays, and the temporary files of a run."""
