"""The evaluators and relevance functions. base.py has their interface, and job.py that of their costly work."""
